import { execFileSync } from "node:child_process";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { entryPoint, temporaryFolder } from "../../bed/groundwork.ts";
import { projectRoot } from "../../bed/layout.ts";

describe("the bundle", () => {
  const example = (name) => join(projectRoot, "examples/gardener", name);
  const args = ["--imports", example("minimal.yaml"), "--component-descriptor", example("component-descriptor.yaml")];

  it("names the functions of the source in a stack trace", () => {
    const preload = join(temporaryFolder(), "trace.cjs");
    const tracing = `const fs = require("node:fs"), { openSync } = fs;
      fs.openSync = (path, ...rest) => (/minimal.yaml$/.test(path) && console.log(new Error().stack), openSync(path, ...rest));`;
    writeFileSync(preload, tracing);
    const stdout = execFileSync(process.execPath, ["--require", preload, entryPoint, "validate", ...args], {
      stdio: "pipe",
    });
    expect(String(stdout))
      .to.match(/at readBytes \(.*groundwork\.cjs:\d+:\d{1,2}\)/)
      .and.include("at readInput");
  });

  it("runs as one file, with nothing beside it", () => {
    const alone = join(temporaryFolder(), "groundwork.cjs");
    copyFileSync(entryPoint, alone);
    const stdout = execFileSync(process.execPath, [alone, "validate", ...args, "--output", "json"], { stdio: "pipe" });
    expect(JSON.parse(stdout)).to.include({ result: "valid" });
  });
});
