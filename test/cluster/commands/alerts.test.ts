import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
import { WatchHealth } from "../../../cmd/watch-health.ts";
import { topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { reset } from "../../bed/index.ts";
import { projectRoot } from "../../bed/layout.ts";

describe("the alert rules", () => {
  const rules = load(readFileSync(join(projectRoot, "examples/prometheus/alerts.yaml"), "utf8")).groups.flatMap(
    (group) => group.rules,
  );

  it("use only metrics that status or watch gives", async () => {
    await reset();
    const { stdout } = await runner(topologies[0]).attempt(["status", "--output", "prometheus"]);
    const given = (stdout + new WatchHealth("gardener").metrics()).match(/(?<=# TYPE )\w+/g);
    expect(given).to.include.members(rules.flatMap(({ expr }) => expr.match(/[a-z]+_\w+/g)));
  });
});
