import { pluralOf } from "../../../../kube/index.ts";
import { when } from "../../../../manifests/index.ts";
import type { Desired } from "../../../../operation/index.ts";
import { NAMESPACE, STATE_NAME } from "../../common/names.ts";
import { BOOTSTRAP, ETCD_SECRETS } from "../../etcd/index.ts";
import { ANY_HASH, type Exempt } from "../material.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { OPTIONAL_FILES } from "../names.ts";

/**
 * What a run writes in the garden before the admission controller is up. Our webhooks must let these objects pass.
 * The `files` that pods mount may get a new name when their content changes.
 */
export function exemptOf(
  { garden, imports }: ControlPlaneSettings,
  early: readonly Desired[],
  files: readonly Desired[],
): Exempt {
  const deploysEtcd = imports.virtualGarden.etcd !== undefined;
  const named = (resource: keyof Exempt, objects: readonly Desired[], inRuntime: readonly string[] = []): string[] => [
    ...objects
      .filter(({ cluster, object }) => cluster === garden && pluralOf(object) === resource)
      .map(({ object: { metadata } }) =>
        metadata.namespace ? `${metadata.namespace}/${metadata.name}` : metadata.name,
      ),
    ...(garden === "runtime" ? inRuntime.map((name) => `${NAMESPACE}/${name}`) : []),
  ];
  const mounted = (resource: keyof typeof OPTIONAL_FILES): string[] =>
    named(resource, files, OPTIONAL_FILES[resource]).flatMap((name) => [name, name + ANY_HASH]);
  return {
    secrets: [...named("secrets", early, [STATE_NAME, ...when(deploysEtcd, ...ETCD_SECRETS)]), ...mounted("secrets")],
    configmaps: [...named("configmaps", early, when(deploysEtcd, BOOTSTRAP.name)), ...mounted("configmaps")],
    serviceaccounts: named("serviceaccounts", early),
    leases: named("leases", early, [STATE_NAME]),
    clusterrolebindings: named("clusterrolebindings", early),
  };
}
