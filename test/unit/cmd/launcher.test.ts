import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { pack } from "../../../scripts/parts.js";
import { entryPoint, temporaryFolder } from "../../bed/groundwork.ts";
import { projectRoot } from "../../bed/layout.ts";

describe("the bundle's launcher", () => {
  const code = 'exports.greet = (name) => "grüß " + require("node:path").basename(name);';
  const damage = (file) => writeFileSync(file, readFileSync(file).fill(0x55, 100, 110));

  for (const [title, spoil, used] of [
    ["uses the build's bytecode", () => {}, true],
    ["passes over missing bytecode", (file) => rmSync(file), false],
    ["passes over bytecode that is not the build's", damage, false],
    ["passes over the bytecode of another Node", (_, part) => (part.bytecode.engine = "v20.0.0-x64"), false],
  ]) {
    it(title, () => {
      const folder = temporaryFolder();
      const part = pack(code, folder);
      spoil(join(folder, readdirSync(folder)[0]), part);
      // In a process of its own, whose V8 flags the packing has not touched.
      const script = `const { compile, requireFrom } = require("./scripts/launcher.cjs");
        const [part, folder] = JSON.parse(process.argv[1]);
        const used = compile(part, folder).cachedDataRejected === false;
        console.log(JSON.stringify([used, requireFrom({ part }, folder)("part").greet("/a/dich")]));`;
      const stdout = execFileSync(process.execPath, ["-e", script, JSON.stringify([part, folder])], {
        cwd: projectRoot,
      });
      expect(JSON.parse(stdout)).to.deep.equal([used, "grüß dich"]);
    });
  }

  it("runs as one file, with nothing beside it", () => {
    const alone = join(temporaryFolder(), "groundwork.cjs");
    copyFileSync(entryPoint, alone);
    const example = (name) => join(projectRoot, "examples/gardener", name);
    const args = ["--imports", example("minimal.yaml"), "--component-descriptor", example("component-descriptor.yaml")];
    const stdout = execFileSync(process.execPath, [alone, "validate", ...args, "--output", "json"], { stdio: "pipe" });
    expect(JSON.parse(stdout)).to.include({ result: "valid" });
  });
});
