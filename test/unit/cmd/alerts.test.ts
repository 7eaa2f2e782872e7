import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
import { findPromtool } from "../../bed/host/binaries.ts";
import { projectRoot } from "../../bed/layout.ts";

const cwd = join(projectRoot, "examples", "prometheus");
const read = (file) => load(readFileSync(join(cwd, file), "utf8"));

describe("the alert rules", () => {
  const rules = read("alerts.yaml").groups.flatMap((group) => group.rules);

  it("pass promtool, whose test fires each", async function () {
    const promtool = await findPromtool().catch((error) => {
      if (process.env.CI) throw error;
      console.log(`skipped: ${error.message}`);
      this.skip();
    });
    for (const line of ["check rules alerts.yaml", "test rules alerts.test.yaml"]) {
      const { status, stdout, stderr } = spawnSync(promtool, line.split(" "), { cwd, encoding: "utf8" });
      expect(status, stdout + stderr).to.equal(0);
    }
    const samples = read("alerts.test.yaml").tests.flatMap((test) =>
      test.promql_expr_test.flatMap((one) => one.exp_samples),
    );
    const fired = samples.map(({ labels }) => /alertname="(\w+)",alertstate="firing"/.exec(labels)[1]);
    expect([...new Set(fired)]).to.have.members(rules.map(({ alert }) => alert));
  });
});
