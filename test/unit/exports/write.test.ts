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
import { checkExportsPath, writeExports } from "../../../src/exports/write.ts";

const module = new URL("../../../src/exports/write.ts", import.meta.url).href;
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
    await checkExportsPath(join(folder, "a/b/values"));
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
    expect(await failure(checkExportsPath(folder))).to.include("it is a folder; name a file in it");
    expect(await failure(checkExportsPath(join(folder, "new/")))).to.include("it is a folder");
    expect(await failure(checkExportsPath(join(folder, "file/values")))).to.include("is a file, not a folder");
    expect(await failure(checkExportsPath(join(folder, "loop")))).to.include("form a loop");
  });

  it("refuses to take the place of an input file, under any name", async () => {
    writeFileSync(join(folder, "imports"), "");
    symlinkSync("imports", join(folder, "link"));
    expect(await failure(checkExportsPath(join(folder, "link"), [join(folder, "imports")]))).to.include(
      "would overwrite an input file",
    );
  });

  const writer = (path) => [
    ...[process.execPath, "--import", "tsx", "--input-type=module", "-e"],
    `const m = await import("${module}"); await m.checkExportsPath("${path}"); console.error("checked"); await m.writeExports("${path}", {a: 1})`,
  ];

  it("goes to standard output when asked", () => {
    const [command, ...args] = writer("/dev/stdout");
    expect(spawnSync(command, args, { encoding: "utf8" }).stdout).to.equal("a: 1\n");
  });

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
        .and.not.to.match(/^checked$/m);
    });
  });
});
