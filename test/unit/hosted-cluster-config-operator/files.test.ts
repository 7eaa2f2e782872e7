import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
import { succeed, temporaryFolder } from "../../bed/groundwork.ts";
import { kubeconfigText } from "../../bed/kubeconfig.ts";
import { createCa } from "../../bed/certificates.ts";
import { projectRoot } from "../../bed/layout.ts";
import { NAME } from "./fixtures.ts";

const filesIn = (folder) => [
  `--imports=${join(folder, "imports.yaml")}`,
  `--component-descriptor=${join(folder, "component-descriptor.yaml")}`,
];

describe("starting files for the hosted-cluster-config-operator", () => {
  it("are valid in the example", () => succeed(["validate", ...filesIn(join(projectRoot, "examples", NAME))]));

  it("are valid as init writes them, with the Kubernetes version of the release", async () => {
    const folder = temporaryFolder();
    const kubeconfig = join(folder, "kubeconfig");
    const { crt } = await createCa("runtime");
    writeFileSync(kubeconfig, kubeconfigText({ server: "https://runtime.example", ca: crt, token: "runtime-token" }));
    await succeed([
      "init",
      `--component=${NAME}`,
      "--version=v4.20.3",
      `--kubeconfig=${kubeconfig}`,
      ...filesIn(folder),
    ]);
    await succeed(["validate", ...filesIn(folder)]);
    const { versions } = load(readFileSync(join(folder, "imports.yaml"), "utf8")).hostedClusterConfigOperator;
    expect(versions).to.deep.equal({ openshift: "4.20.3", kubernetes: "1.33.0" });
  });
});
