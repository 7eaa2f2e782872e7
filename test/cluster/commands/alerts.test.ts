import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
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
    const { attempt, start } = runner(topologies[0]);
    const { stdout } = await attempt(["status", "--output", "prometheus"]);
    const watch = start(["watch", "--listen", "127.0.0.1:0"], {}, { env: { GROUNDWORK_INPUT_REST_SECONDS: "0" } });
    await watch.logged(/metrics on \S+\n/);
    const served = await (await fetch(`http://${/metrics on (\S+)/.exec(watch.stderr)[1]}/metrics`)).text();
    watch.signal("SIGKILL");
    const given = (stdout + served).match(/(?<=# TYPE )\w+/g);
    expect(given).to.include.members(rules.flatMap(({ expr }) => expr.match(/[a-z]+_\w+/g)));
  });
});
