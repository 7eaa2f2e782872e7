// gardener-operator's `Extension`, converted as the operator converts it.
import { apiVersionOf, templatesIn, type Extension, type ExtensionResource } from "../../../gardener-api/index.ts";
import type { FieldPath, Findings } from "../../../imports/index.ts";
import type { KubeObject } from "../../../kube/index.ts";
import { unlessEmpty } from "../../../manifests/index.ts";
import { checkExtension } from "./extension-rules.ts";

const POD_SECURITY = "security.gardener.cloud/pod-security-enforce";

/** Only gardener-operator knows the cluster type `garden`. The garden fills in the same defaults as the operator. */
function forSeedsAndShoots({ autoEnable, clusterCompatibility, ...resource }: ExtensionResource): object {
  const kept = (types: string[] | undefined): string[] | undefined =>
    unlessEmpty(types?.filter((type) => type !== "garden"));
  return { ...resource, autoEnable: kept(autoEnable), clusterCompatibility: kept(clusterCompatibility) };
}

function warnAboutUnusedParts({ spec }: Extension, path: FieldPath, findings: Findings): void {
  for (const [index, { autoEnable }] of (spec?.resources ?? []).entries()) {
    if (!autoEnable?.includes("garden")) continue;
    findings.warn(
      [...path, "spec", "resources", index, "autoEnable"],
      "has no effect for garden, because extensions run only for Seeds and Shoots",
    );
  }
}

/** Converts the operator's `Extension` into a ControllerDeployment and a ControllerRegistration. */
export function convertExtension(given: Extension, path: FieldPath, findings: Findings): KubeObject[] {
  const { metadata, spec = {} } = given;
  const { name, labels, annotations = {} } = metadata;
  const { extension = {}, resources: references } = spec.deployment ?? {};
  const { helm, values, injectGardenKubeconfig, policy, seedSelector } = extension;
  warnAboutUnusedParts(given, path, findings);
  checkExtension(spec, [...path, "spec"], findings);
  if (!helm) return [];

  const typed = (kind: string): Omit<KubeObject, "metadata"> => ({ apiVersion: apiVersionOf(kind), kind });
  const enforce = annotations[POD_SECURITY];
  const handlesWorkers = spec.resources?.some(({ kind }) => kind === "Worker");
  // Every gardenlet may read what a ControllerDeployment refers to. So a Secret of the admission component is left out.
  const used = new Set(templatesIn(values).map((template) => template.name));
  const deployment = {
    ...typed("ControllerDeployment"),
    metadata: { name, labels },
    helm: { ...helm, values },
    injectGardenKubeconfig: injectGardenKubeconfig ?? (handlesWorkers ? true : undefined),
    resources: unlessEmpty(references?.filter((reference) => used.has(reference.name))),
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
