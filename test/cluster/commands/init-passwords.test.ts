import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { installChart } from "../../bed/gardener/chart.ts";
import { topologies } from "../../bed/gardener/index.ts";
import { groundwork, reset, runtime, temporaryFolder } from "../../bed/index.ts";

const [single] = topologies;
const PASSWORD = "swordfish";

describe("init --from-cluster with passwords in a pod", () => {
  it("leaves them out and names them, and the plan that follows shows none", async () => {
    await reset();
    await installChart(single);
    const { spec } = await runtime.get("Deployment", "garden/gardener-apiserver");
    const { containers } = spec.template.spec;
    containers[0].args.push(`--db-password=${PASSWORD}`, "--fork-token", PASSWORD);
    const annotations = { "example.test/checks": `{"password":"${PASSWORD}"}`, "example.test/path": "/metrics" };
    await runtime.patch("Deployment", "garden/gardener-apiserver", {
      spec: { template: { metadata: { annotations }, spec: { containers } } },
    });

    const folder = temporaryFolder();
    const imports = join(folder, "imports.yaml");
    writeFileSync(join(folder, "runtime"), runtime.kubeconfig);
    const flags = ["--imports", imports, "--kubeconfig", join(folder, "runtime")];
    const init = await groundwork(["init", "--from-cluster", ...flags]);
    expect(init.code, init.stderr).to.equal(3);
    expect(init.stdout)
      .to.include('podAnnotations["example.test/checks"]: may hold a credential')
      .and.include("--db-password: *** is removed")
      .and.include("--fork-token: *** is removed");
    const written = readFileSync(imports, "utf8");
    expect(written).to.include("example.test/path: /metrics");

    const plan = await groundwork(["plan", ...flags]);
    expect(plan.stdout, plan.stderr).to.include("--db-password=***");
    expect(written + init.stdout + init.stderr + plan.stdout + plan.stderr).not.to.include(PASSWORD);
  });
});
