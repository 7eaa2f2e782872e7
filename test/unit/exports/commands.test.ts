// What the built command says of the exports path before it asks any cluster.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { temporaryFolder } from "../../bed/groundwork.ts";
import { workplace } from "../../bed/workplace.ts";
import { descriptorFile, minimal } from "../gardener/inputs.ts";
import { kubeconfig } from "../imports/sample.ts";

const onlyShell = temporaryFolder();
symlinkSync("/bin/sh", join(onlyShell, "sh"));

const NO_REST = { GROUNDWORK_INPUT_REST_SECONDS: "0" };
const WRITERS = [
  ["reconcile --exports out.yaml", {}],
  ["watch --exports out.yaml", NO_REST],
  ["", { OPERATION: "RECONCILE", EXPORTS_PATH: "out.yaml" }],
  ["reconcile --exports /dev/stdout >> out.yaml", {}],
];

function place() {
  const here = workplace({ imports: minimal, descriptor: readFileSync(descriptorFile("v1.149.3"), "utf8") });
  const git = (...args) => execFileSync("git", args, { cwd: here.folder, encoding: "utf8", stdio: "pipe" });
  return { ...here, git };
}

describe("the exports path of a command", () => {
  for (const [line, env] of WRITERS) {
    it(`may not be another landscape's imports: ${line || "OPERATION"}`, async () => {
      const { write, read, run } = place();
      write("out.yaml", "identity: production\n");
      const { code, stderr } = await run(line, env);
      expect(stderr).to.include("does not hold exports of gardener");
      expect([code, read("out.yaml")]).to.deep.equal([2, "identity: production\n"]);
    });

    it(`may not be open to git add, also where no git program exists: ${line || "OPERATION"}`, async () => {
      const { git, run } = place();
      git("init");
      const { code, stderr } = await run(line, { ...env, PATH: onlyShell });
      expect(stderr).to.include('Add the line "/out.yaml" to');
      expect(code).to.equal(2);
    });
  }
});

describe("init", () => {
  it("says why it cannot read a kubeconfig", async () => {
    const { folder, run } = place();
    writeFileSync(join(folder, "config"), JSON.stringify(kubeconfig()), "utf16le");
    const { code, stderr } = await run("init --version v1.149.3 --kubeconfig config");
    expect(stderr).to.include("config holds NUL bytes");
    expect(code).to.equal(2);
  });

  it("keeps the exports, and imports with credentials, out of git, and keeps the rules that were there", async () => {
    const { git, write, read, run } = place();
    write(".gitignore", "pipe");
    write("config", kubeconfig());
    const line = "init --version v1.149.3 --kubeconfig config --imports mine.yaml --component-descriptor cd.yaml";
    const { code, stdout, stderr } = await run(line);
    expect(code, stderr).to.equal(0);
    expect(stdout).to.include("Added rules to .gitignore");

    const rules = read(".gitignore");
    expect((await run("init --version v1.149.3 --landscape --imports landscape.yaml")).code).to.equal(0);
    expect(read(".gitignore")).to.equal(rules);
    git("init");
    const secret = ["pipe", "mine.yaml", "exports.yaml", "new-exports.yaml", ".exports.yaml.0123456789ab", "key.txt"];
    const ignored = git("check-ignore", ...secret, "landscape.yaml", "cd.yaml", "exports.sealed.yaml");
    expect(ignored.trim().split("\n")).to.deep.equal(secret);
  });

  it("writes no rule when it refuses", async () => {
    const { run, folder } = place();
    expect((await run("init --landscape")).code).to.equal(2);
    expect(existsSync(join(folder, ".gitignore"))).to.equal(false);
  });
});
