import { pluralOf } from "../../../kube/paths.ts";
import type { Desired } from "../../../operation/plan.ts";
import type { Exempt } from "../material.ts";
import { NAMESPACE, STATE_NAME } from "../names.ts";
import { OPTIONAL_FILES } from "../observe/former-objects.ts";
import type { Settings } from "../settings/index.ts";

/** What a run writes in the garden before the admission controller is up. Our hooks must let these pass. */
export function exemptOf({ garden }: Settings, early: readonly Desired[]): Exempt {
  const named = (resource: keyof Exempt, inRuntime: readonly string[] = []): string[] => [
    ...early
      .filter(({ cluster, object }) => cluster === garden && pluralOf(object.kind) === resource)
      .map(({ object: { metadata } }) =>
        metadata.namespace ? `${metadata.namespace}/${metadata.name}` : metadata.name,
      ),
    ...(garden === "runtime" ? inRuntime.map((name) => `${NAMESPACE}/${name}`) : []),
  ];
  return {
    secrets: named("secrets", [STATE_NAME, ...OPTIONAL_FILES.secrets]),
    configmaps: named("configmaps", OPTIONAL_FILES.configmaps),
    serviceaccounts: named("serviceaccounts"),
    leases: named("leases", [STATE_NAME]),
    clusterrolebindings: named("clusterrolebindings"),
  };
}
