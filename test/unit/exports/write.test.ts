import { spawnSync } from "node:child_process";
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "chai";
import { exportsWriter } from "../../../src/exports/write.ts";

const module = new URL("../../../src/exports/write.ts", import.meta.url).href;
const writeExports = async (path, exports) => (await exportsWriter(path)).write(exports, new AbortController().signal);
const mode = (path) => statSync(path).mode & 0o777;
const failure = (promise) =>
  promise.then(
    () => "no error",
    ({ message }) => message,
  );

describe("the exports file", () => {
  let folder;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), "groundwork-exports-"))));
  afterEach(() => rmSync(folder, { recursive: true }));

  it("is YAML for its owner only, and replaces an open one in one step", async () => {
    const path = join(folder, "values");
    writeFileSync(path, "old", { mode: 0o755 });
    const before = statSync(path).ino;
    await writeExports(path, { identity: "no" });
    expect(readFileSync(path, "utf8")).to.equal('identity: "no"\n');
    expect(mode(path)).to.equal(0o600);
    expect(statSync(path).ino).not.to.equal(before);
    expect(readdirSync(folder)).to.deep.equal(["values"]);
  });

  it("is JSON when its name says so", async () => {
    await writeExports(join(folder, "exports.json"), { a: [1] });
    expect(JSON.parse(readFileSync(join(folder, "exports.json"), "utf8"))).to.deep.equal({ a: [1] });
  });

  it("leaves only a private folder behind when its path is checked", async () => {
    await exportsWriter(join(folder, "a/b/values"));
    expect(readdirSync(join(folder, "a/b"))).to.deep.equal([]);
    expect(mode(join(folder, "a/b"))).to.equal(0o700);
  });

  it("is written where a link points, also if nothing is there yet", async () => {
    symlinkSync("real/values", join(folder, "link"));
    for (const run of [1, 2]) {
      await writeExports(join(folder, "link"), { run });
      expect(lstatSync(join(folder, "link")).isSymbolicLink()).to.equal(true);
      expect(readFileSync(join(folder, "real/values"), "utf8")).to.equal(`run: ${run}\n`);
    }
  });

  it("refuses a path that cannot be a file", async () => {
    writeFileSync(join(folder, "file"), "");
    symlinkSync("loop", join(folder, "loop"));
    expect(await failure(exportsWriter(folder))).to.include("it is a folder; name a file in it");
    expect(await failure(exportsWriter(join(folder, "new/")))).to.include("it is a folder");
    expect(await failure(exportsWriter(join(folder, "file/values")))).to.include("is a file, not a folder");
    expect(await failure(exportsWriter(join(folder, "loop")))).to.include("form a loop");
  });

  it("refuses to take the place of an input file, under any name", async () => {
    writeFileSync(join(folder, "imports"), "");
    symlinkSync("imports", join(folder, "link"));
    expect(await failure(exportsWriter(join(folder, "link"), [join(folder, "imports")]))).to.include(
      "would overwrite an input file",
    );
  });

  const writer = (path) => [
    process.execPath,
    "--import",
    import.meta.resolve("tsx"),
    "--input-type=module",
    "-e",
    `const m = await import("${module}"); const w = await m.exportsWriter("${path}"); console.error("checked", w.notKept ?? "kept"); await w.write({a: 1}, new AbortController().signal)`,
  ];

  it("goes to standard output when asked", () => {
    const [command, ...args] = writer("/dev/stdout");
    expect(spawnSync(command, args, { encoding: "utf8" }).stdout).to.equal("a: 1\n");
  });

  for (const [path, redirection, verdict, content] of [
    ["/dev/stdout", "> out", "kept", "a: 1\n"],
    ["/dev/fd/1", ">> out", "kept", "# before\na: 1\n"],
    ["/dev/fd/9", "9> out", "kept", "a: 1\n"],
    ["link", "> out", "kept", "a: 1\n"],
    ["out", "> out", "kept", "a: 1\n"],
    ["/dev/null", "", "is not a file", "# before\n"],
    ["/dev/stdout", "| cat > out", "is not a file", "a: 1\n"],
    ["/dev/fd/9", "9>&1 | cat > out", "is not a file", "a: 1\n"],
    ["pipe", "& cat pipe > out; wait", "is not a file", "a: 1\n"],
    ["/dev/stderr", "2> out; cat out >&2", "also takes the log"],
    ["/dev/stdout", "> out 2>&1; cat out >&2", "also takes the log"],
    ["/dev/fd/8", "", "has been deleted", "# before\n"],
  ]) {
    it(`at ${path} ${redirection}: ${verdict}`, () => {
      writeFileSync(join(folder, "out"), "# before\n");
      symlinkSync("/dev/stdout", join(folder, "link"));
      const script = `cd "$0"; mkfifo pipe; exec 8> gone; rm gone; "$@" ${redirection}`;
      const { status, stderr } = spawnSync("sh", ["-c", script, folder, ...writer(path)], { encoding: "utf8" });
      expect(status, stderr).to.equal(0);
      expect(stderr).to.match(new RegExp(`^checked .*${verdict}`));
      if (content) expect(readFileSync(join(folder, "out"), "utf8")).to.equal(content);
    });
  }

  describe("as a single mounted file", () => {
    const inMount = (options) => {
      writeFileSync(join(folder, "host"), "a much longer text from before", { mode: 0o644 });
      mkdirSync(join(folder, "container"));
      writeFileSync(join(folder, "container/values"), "");
      const script = `mount -o ${options} "$0/host" "$0/container/values" && exec "$@"`;
      return spawnSync("unshare", ["-Urm", "sh", "-c", script, folder, ...writer(join(folder, "container/values"))], {
        encoding: "utf8",
      });
    };

    before(function () {
      if (process.env.CI || spawnSync("unshare", ["-Urm", "true"]).status === 0) return;
      console.log("      skipped: this system allows no user and mount namespace");
      this.skip();
    });

    it("is written in place", () => {
      expect(inMount("bind")).to.include({ status: 0 });
      expect(readFileSync(join(folder, "host"), "utf8")).to.equal("a: 1\n");
      expect(mode(join(folder, "host"))).to.equal(0o600);
    });

    it("is refused by the check if it is read-only", () => {
      expect(inMount("bind,ro").stderr)
        .to.include("the file system is read-only")
        .and.not.to.match(/^checked/m);
    });
  });
});
