import type { V1Pod } from "@kubernetes/client-node";
import { GARDENLET_READY, type Seed } from "../../gardener-api/index.ts";
import { releaseOf } from "../../imports/index.ts";
import { conditionOf, READY, waiting, type Live, type Readiness } from "../../kube/index.ts";
import type { Settings } from "./settings/index.ts";

/** A gardenlet's pod is ready as soon as the seed cluster answers. Only the Seed shows whether the gardenlet works. */
export function seedReadiness(
  { imports, version }: Settings,
  seed: Live<Seed> | undefined,
  pods: readonly Live<V1Pod>[],
): Readiness {
  if (!seed) return waiting("the gardenlet has not written its Seed yet");
  if (seed.metadata.deletionTimestamp)
    return { state: "failed", reason: "it is being deleted; run delete to finish the deletion" };
  const { gardener, observedGeneration, lastOperation } = seed.status ?? {};
  const unmet = (type: string): Readiness | undefined => {
    const { status = "not known yet", message } = conditionOf(seed, type) ?? {};
    return status === "True" ? undefined : waiting(`${type} is ${status}${message ? `: ${message}` : ""}`);
  };
  const heartbeat = unmet(GARDENLET_READY);
  if (heartbeat || imports.waitFor === "gardenlet") return heartbeat ?? READY;

  // Until the new pod has reconciled the Seed, the conditions are those that the previous pod left.
  const isCurrent = pods.some(({ metadata }) => metadata.name === gardener?.name && !metadata.deletionTimestamp);
  if (!isCurrent || releaseOf(gardener?.version ?? "") !== releaseOf(version)) {
    return unmet("ExtensionsReady") ?? waiting("the current gardenlet has not reconciled its Seed yet");
  }
  if (lastOperation?.state !== "Succeeded") {
    return waiting(
      `${lastOperation?.state ?? "Pending"} at ${lastOperation?.progress ?? 0}%: ${lastOperation?.description ?? ""}`,
    );
  }
  if (observedGeneration !== seed.metadata.generation) return waiting("the change has not been observed yet");
  const hasBackup = imports.componentConfiguration.seedConfig.spec.backup !== undefined;
  const types = ["ExtensionsReady", "SeedSystemComponentsHealthy", ...(hasBackup ? ["BackupBucketsReady"] : [])];
  return types.map(unmet).find(Boolean) ?? READY;
}
