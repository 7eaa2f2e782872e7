import type { V1ConfigMap } from "@kubernetes/client-node";
import { configMapRef } from "../../../kube/index.ts";
import { identityConflict, WrongCluster, type ObserveContext } from "../../../operation/index.ts";
import type { Settings } from "../settings.ts";
import type { State } from "../state.ts";

const CLUSTER_IDENTITY = configMapRef("kube-system", "cluster-identity");

/** Refuses imports that name another landscape than this garden, or none after the last run's did. */
export async function checkIdentity({ identity }: Settings, { cluster, state }: ObserveContext<State>): Promise<void> {
  const garden = cluster("garden");
  if (identity === undefined) {
    if (state?.identity === undefined) return;
    const name = JSON.stringify(state.identity);
    throw new WrongCluster(
      `The ${garden.label} holds the contents of the landscape ${name}, and these imports give no identity. ` +
        `Is an overlay missing? If these are the complete contents of that landscape, add identity: ${name} to them.`,
    );
  }
  const { data = {} } = (await garden.get<V1ConfigMap>(CLUSTER_IDENTITY)) ?? {};
  // A cluster that is itself a Shoot or a Seed has this ConfigMap too, with another origin.
  const published =
    (data.origin ?? "gardener-apiserver") === "gardener-apiserver" ? data["cluster-identity"] : undefined;
  const conflict = identityConflict([
    { identity: published ?? state?.identity, source: `the ${garden.label}` },
    { identity, source: "the import identity" },
  ]);
  if (conflict) throw new WrongCluster(conflict);
}
