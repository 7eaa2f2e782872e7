import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { temporaryFolder } from "../../bed/groundwork.ts";
import { projectRoot } from "../../bed/layout.ts";

describe("npm test", () => {
  it("fails when a SIGINT ends mocha alone", () => {
    const interrupt = join(temporaryFolder(), "interrupt.cjs");
    writeFileSync(interrupt, 'process.kill(process.pid, "SIGINT");');
    const args = ["test/bed/launch.js", "test", "test/unit/kube/clock.test.ts", `--require=${interrupt}`];
    const env = { ...process.env, BED_SKIP_BUILD: "1" };
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: projectRoot, env, encoding: "utf8" });
    expect({ status, stdout, stderr }).to.deep.equal({ status: 1, stdout: "", stderr: "" });
  });
});
