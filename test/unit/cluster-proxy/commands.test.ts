import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { succeed, temporaryFolder } from "../../bed/groundwork.ts";
import { descriptor, example } from "./sample.ts";

describe("cluster-proxy without a cluster", () => {
  it("has an example that is valid", async () => {
    expect((await succeed("validate", { imports: example, descriptor })).stderr).to.not.match(/warn/i);
  });

  for (const clusters of [["runtime"], ["runtime", "hosted"]]) {
    it(`gets valid input from init for: ${clusters.join(", ")}`, async () => {
      const folder = temporaryFolder();
      const kubeconfig = join(folder, "kubeconfig");
      writeFileSync(kubeconfig, example.runtimeCluster.spec.config.kubeconfig);
      const files = [`--imports=${join(folder, "i.yaml")}`, `--component-descriptor=${join(folder, "d.yaml")}`];
      const flags = { runtime: "--kubeconfig", hosted: "--hosted-kubeconfig" };
      const access = clusters.map((cluster) => `${flags[cluster]}=${kubeconfig}`);
      const { stdout } = await succeed(["init", "--component=cluster-proxy", "--version=v0.10.0", ...access, ...files]);
      expect(stdout).to.include("clusterProxy.agent");
      await succeed(["validate", ...files]);
    });
  }
});
