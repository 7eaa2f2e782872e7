import { pluralOf } from "../../../kube/index.ts";
import { when } from "../../../manifests/index.ts";
import type { Desired } from "../../../operation/index.ts";
import { ANY_HASH, type Exempt } from "../objects/material.ts";
import { NAMESPACE, STATE_NAME } from "../names.ts";
import { OPTIONAL_FILES } from "../observe/former/objects.ts";
import type { Settings } from "../settings/index.ts";
import { BOOTSTRAP, ETCD_SECRETS } from "../virtual-garden/names.ts";

/**
 * What a run writes in the garden before the admission controller is up. Our hooks must let these pass.
 * The `files` that pods mount may get a new name when their content changes.
 */
export function exemptOf({ garden, deployed }: Settings, early: readonly Desired[], files: readonly Desired[]): Exempt {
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
    secrets: [
      ...named("secrets", early, [STATE_NAME, ...when(deployed?.etcd, ...ETCD_SECRETS)]),
      ...mounted("secrets"),
    ],
    configmaps: [...named("configmaps", early, when(deployed?.etcd, BOOTSTRAP.name)), ...mounted("configmaps")],
    serviceaccounts: named("serviceaccounts", early),
    leases: named("leases", early, [STATE_NAME]),
    clusterrolebindings: named("clusterrolebindings", early),
  };
}
