import { apiVersionOf } from "../../../gardener-api/index.ts";
import type { FieldPath, Findings } from "../../../imports/index.ts";
import type { KubeObject } from "../../../kube/index.ts";
import { unlessEmpty } from "../../../manifests/index.ts";

const POD_SECURITY = "security.gardener.cloud/pod-security-enforce";

interface Resource {
  autoEnable?: string[];
  clusterCompatibility?: string[];
}

interface Extension extends KubeObject {
  spec?: {
    resources?: Resource[];
    deployment?: {
      admission?: object;
      extension?: {
        helm?: object;
        values?: object;
        injectGardenKubeconfig?: boolean;
        policy?: string;
        seedSelector?: object;
      };
    };
  };
}

/** Only gardener-operator knows the cluster type `garden`. */
function forSeedsAndShoots({ autoEnable, clusterCompatibility, ...resource }: Resource): object {
  const kept = (types: string[] | undefined): string[] | undefined =>
    unlessEmpty(types?.filter((type) => type !== "garden"));
  return { ...resource, autoEnable: kept(autoEnable), clusterCompatibility: kept(clusterCompatibility) };
}

/** Converts the operator's `Extension` into a ControllerDeployment and a ControllerRegistration. */
export function convertExtension(
  { metadata, spec = {} }: Extension,
  path: FieldPath,
  findings: Findings,
): KubeObject[] {
  const { name, labels, annotations = {} } = metadata;
  const { admission, extension = {} } = spec.deployment ?? {};
  const { helm, values, injectGardenKubeconfig, policy, seedSelector } = extension;
  if (admission) {
    findings.warn(
      [...path, "spec", "deployment", "admission"],
      `is not deployed, so the settings of ${name} are not validated and get no defaults; install its two charts with Helm`,
    );
  }
  if (!helm) {
    findings.error(
      [...path, "spec", "deployment", "extension", "helm"],
      "is required, since nothing else of an Extension is deployed",
    );
    return [];
  }
  const typed = (kind: string): Omit<KubeObject, "metadata"> => ({ apiVersion: apiVersionOf(kind), kind });
  const enforce = annotations[POD_SECURITY];
  const deployment = {
    ...typed("ControllerDeployment"),
    metadata: { name, labels },
    helm: { ...helm, values },
    injectGardenKubeconfig,
  };
  const registration = {
    ...typed("ControllerRegistration"),
    metadata: { name, labels, annotations: enforce === undefined ? undefined : { [POD_SECURITY]: enforce } },
    spec: {
      resources: spec.resources?.map(forSeedsAndShoots),
      deployment: { deploymentRefs: [{ name }], policy, seedSelector },
    },
  };
  return JSON.parse(JSON.stringify([deployment, registration])) as KubeObject[];
}
