// The one table of waves. A stage applies its waves in this order, and waits for each. Deletion goes the other way.
// The inventory stores these names, so a name must not change. A stage has only the waves that it needs.
import type { Desired, Wave } from "../../operation/index.ts";
import type { NamedWave } from "./common/waves.ts";

const WAVES = {
  // etcd and the kube-apiserver, where Groundwork deploys them. All later waves write into the garden, so even
  // `--no-wait` waits for these.
  garden: [
    "etcd-policy", // Before the policy of the other pods stops selecting etcd.
    "garden-services", // Early, because the serving certificate names the load balancer's address.
    "sealed-exports-first", // In place of "sealed-exports", if the stage uses a key that the backup store lacks.
    "upgrade-snapshot",
    "restore-trial", // The three waves of a restore are in etcd/restore/sequence.ts.
    "restore-stop",
    "restore-replace",
    "garden-keys",
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
  ],
  gardener: [
    "helm-takeover", // Before the first change, so that Helm cannot undo one.
    "kept-domains",
    "rbac",
    "garden-access", // A token needs its ServiceAccount.
    "program-files", // The kubeconfigs hold those tokens.
    "apiserver",
    "api-services",
    "programs", // They exit unless the Gardener API is served.
    "webhooks", // Only once the admission controller can answer.
    "kept-domains-after-webhooks",
    "landscape-secrets",
    "gardenlet-versions",
    "gardenlet-rights",
    "rewrite-gardener-objects",
  ],
  // Work on etcd and the garden that needs all programs to run.
  afterwards: [
    "administrator",
    "restore-members", // The end of a restore: etcd/restore/finish.ts.
    "restore-record",
    "restore-clean-up",
    "rewrite-garden-objects",
    "withdraw-cas",
    "renew-seeds",
    "await-clients",
    "sealed-exports", // Before the first backup that needs its keys.
    "etcd-jobs",
    "snapshot", // After all writes to the garden, so that it holds them.
    "shipper", // It goes on from that snapshot, and keeps its old settings if the new ones have failed there.
    "stranded-member", // Last, so that a member in a lost zone holds up nothing else.
  ],
} as const;

export type WaveName = (typeof WAVES)[keyof typeof WAVES][number];

/** The waves that bring etcd and the garden up. */
export const GARDEN_WAVES: readonly WaveName[] = WAVES.garden;
export const ALL_WAVES: readonly WaveName[] = Object.values(WAVES).flat();

/** Waves of the same name are from `sharedWave`, and have nothing but a list of objects. */
function merged<State>(waves: readonly Wave<State>[]): Wave<State> | undefined {
  const [first] = waves;
  if (!first || waves.length === 1) return first;
  return { ...first, objects: waves.flatMap(({ objects }) => objects as readonly Desired[]) };
}

/** Sorts the modules' waves by the table, and keeps only those that `names` lists. */
export function inOrder<State>(waves: readonly NamedWave<WaveName, State>[], names = ALL_WAVES): Wave<State>[] {
  return ALL_WAVES.filter((name) => names.includes(name)).flatMap((name) => {
    const wave = merged(waves.filter((candidate) => candidate.name === name));
    if (!wave) return [];
    return GARDEN_WAVES.includes(name) ? { ...wave, noWait: { action: "wait" } } : wave;
  });
}
