import { closeSync, constants, mkdirSync, openSync, renameSync, readFileSync, writeSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "chai";
import { projectRoot } from "../../bed/layout.ts";
import { workplace } from "../../bed/workplace.ts";

const example = (name) => readFileSync(join(projectRoot, "examples/gardener", name), "utf8");
const files = { imports: example("minimal.yaml"), descriptor: example("component-descriptor.yaml") };

describe("a pipe that nobody writes", () => {
  const { run, start, write, folder } = workplace(files);

  for (const [line, env] of [
    ["reconcile --imports pipe"],
    ["plan --component-descriptor pipe"],
    ["watch --imports pipe", { GROUNDWORK_INPUT_REST_SECONDS: "0" }],
    ["validate", { TARGET_PATH: "pipe" }],
    ["init --version v1.149.3 --kubeconfig pipe --imports new.yaml"],
  ]) {
    it(`ends ${line} at the deadline`, async () => {
      const { code, stderr } = await run(`--timeout 100ms ${line}`, env);
      expect(stderr).to.include("passed while reading pipe");
      expect(code).to.equal(4);
    });
  }

  it("does not keep SIGTERM from ending the run", async () => {
    const waiting = start("reconcile --imports pipe --log-level debug");
    await waiting.logged("Reading pipe");
    waiting.signal("SIGTERM");
    const { code, stderr } = await waiting.done;
    expect(stderr).to.include("Stopped by SIGTERM");
    expect(code).to.equal(1);
  });

  it("is read once a writer comes", async () => {
    const waiting = start("validate --imports pipe --log-level debug");
    await waiting.logged("Reading pipe");
    await writeFile(join(folder, "pipe"), files.imports);
    expect((await waiting.done).code).to.equal(0);
  });

  it("is refused as a file that a kubeconfig names", async () => {
    write("token-file.yaml", files.imports.replace("token: replace-me", "tokenFile: ./pipe"));
    const { code, stderr } = await run("reconcile --imports token-file.yaml");
    expect(stderr).to.match(/tokenFile .*pipe cannot be read: .* must be a regular file/);
    expect(code).to.equal(2);
  });
});

describe("a full pipe that nobody reads", () => {
  const { run, start, write, folder } = workplace(files);
  let pipe;
  before(() => {
    pipe = openSync(join(folder, "pipe"), constants.O_RDWR | constants.O_NONBLOCK);
    expect(() => {
      for (;;) writeSync(pipe, "x".repeat(4096));
    }).to.throw("EAGAIN");
  });
  after(() => closeSync(pipe));

  it("as stdout ends the run at the deadline or on SIGTERM, and never with exit code 0", async () => {
    write("warns.yaml", `${files.imports}unknown: 1\n`);
    const timed = run("validate --timeout 2s > pipe");
    const stopped = start("validate --imports warns.yaml --allow-unknown-fields > pipe");
    await stopped.logged("unknown");
    stopped.signal("SIGTERM");
    for (const [{ code, stderr }, expected] of [
      [await timed, 4],
      [await stopped.done, 1],
    ]) {
      expect(stderr).to.include("The result on stdout is cut off");
      expect(code).to.equal(expected);
    }
  });

  it("as stderr and termination log leaves the exit code as it is", async () => {
    const { code } = await run("validate --imports none --timeout 2s 2> pipe", {
      GROUNDWORK_TERMINATION_LOG: "pipe",
    });
    expect(code).to.equal(2);
  });
});

describe("a failure while the exports are to go to stdout", () => {
  const { run } = workplace({ ...files, imports: "[" });

  for (const [line, env] of [
    ["reconcile --exports /dev/stdout"],
    ["watch --exports /dev/fd/1", { GROUNDWORK_INPUT_REST_SECONDS: "0" }],
    ["", { OPERATION: "RECONCILE", EXPORTS_PATH: "/proc/self/fd/1" }],
  ]) {
    it(`is told on stderr by ${line || "OPERATION"}`, async () => {
      const { code, stdout, stderr } = await run(`${line} --output json`, env);
      expect([code, stdout]).to.deep.equal([2, ""]);
      expect(stderr).to.include('"result": "failed"');
    });
  }

  it("stays on stdout for a command that writes no exports", async () => {
    const { stdout } = await run("plan --exports /dev/stdout --output json");
    expect(JSON.parse(stdout).result).to.equal("failed");
  });
});

describe("the input files", () => {
  const { run, start, write, folder } = workplace(files);

  it("have their relative paths start at the working directory when they are a pipe", async () => {
    mkdirSync(join(folder, "elsewhere"));
    renameSync(join(folder, "pipe"), join(folder, "elsewhere/pipe"));
    write("token", "t0ken");
    const waiting = start("validate --imports elsewhere/pipe --log-level debug");
    await waiting.logged("Reading elsewhere/pipe");
    await writeFile(join(folder, "elsewhere/pipe"), files.imports.replace("token: replace-me", "tokenFile: ./token"));
    expect((await waiting.done).code).to.equal(0);
  });

  it("are the last that their flag names, with a warning about the others", async () => {
    write("last.yaml", files.imports);
    const { code, stderr } = await run(
      "--imports a.yaml validate --imports b.yaml --imports last.yaml --imports=last.yaml",
    );
    expect(stderr.match(/\S+(?= is ignored, and only last.yaml counts)/g)).to.deep.equal(["a.yaml", "b.yaml"]);
    expect(code).to.equal(0);
  });
});
