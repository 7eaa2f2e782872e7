import { join } from "node:path";
import { readFileSync } from "node:fs";
import { hostedClusterConfigOperator as component } from "../../../src/components/hosted-cluster-config-operator/index.ts";
import { newHostedClusterConfigOperatorParams } from "../../../src/components/hosted-cluster-config-operator/observe/params.ts";
import { Findings } from "../../../src/imports/findings.ts";
import { loadInput } from "../../../src/imports/load.ts";
import { parseYaml } from "../../../src/imports/document/yaml.ts";
import { projectRoot } from "../../bed/layout.ts";

export const NAME = "hosted-cluster-config-operator";
export const NAMESPACE = "clusters-demo";

const folder = join(projectRoot, "examples", NAME);
const example = parseYaml(readFileSync(join(folder, "imports.yaml"), "utf8"));

/** The settings of the example, with these fields of its block replaced. */
export async function settingsWith(fields = {}) {
  const block = {
    ...example.hostedClusterConfigOperator,
    registryOverrides: {},
    imageRegistryOverrides: {},
    ...fields,
  };
  const { settings } = await loadInput([component], {
    imports: { value: JSON.parse(JSON.stringify({ ...example, hostedClusterConfigOperator: block })) },
    descriptorPath: join(folder, "component-descriptor.yaml"),
    allow: { unknownFields: false, unsupportedVersion: false },
    now: new Date(),
  });
  return settings;
}

export function controlPlane(spec = {}, annotations = {}) {
  return {
    apiVersion: "hypershift.openshift.io/v1beta1",
    kind: "HostedControlPlane",
    metadata: { name: "demo", namespace: NAMESPACE, uid: "uid-of-demo", generation: 1, annotations },
    spec: { releaseImage: "registry.example/release:4.22.0", platform: { type: "AWS" }, ...spec },
  };
}

export async function paramsWith(fields, live = controlPlane(), findings = new Findings()) {
  return newHostedClusterConfigOperatorParams(await settingsWith(fields), live, findings);
}

export const mounted = {
  kubeconfig: { metadata: { name: "hcco-kubeconfig" } },
  rootCA: { metadata: { name: "root-ca" } },
  kubeletClientCA: { metadata: { name: "kubelet-client-ca" } },
};
