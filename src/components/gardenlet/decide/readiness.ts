import type { V1Pod } from "@kubernetes/client-node";
import { releaseOf } from "../../../imports/index.ts";
import { conditionOf, READY, waiting, type Live, type Readiness } from "../../../kube/index.ts";
import type { Seed } from "../observe/installation.ts";
import type { Settings } from "../settings/index.ts";

/** A pod is ready as soon as its own cluster answers. Only the Seed tells whether the gardenlet is at work. */
export function seedReadiness(
  { imports, version }: Settings,
  seed: Live<Seed> | undefined,
  pods: readonly Live<V1Pod>[],
): Readiness {
  if (!seed) return waiting("the gardenlet has not written its Seed yet");
  if (seed.metadata.deletionTimestamp)
    return { state: "failed", reason: "it is being deleted; run delete to finish that" };
  const { gardener, observedGeneration, lastOperation } = seed.status ?? {};
  const unmet = (type: string): Readiness | undefined => {
    const { status = "not known yet", message } = conditionOf(seed, type) ?? {};
    return status === "True" ? undefined : waiting(`${type} is ${status}${message ? `: ${message}` : ""}`);
  };
  const heartbeat = unmet("GardenletReady");
  if (heartbeat || imports.waitFor === "gardenlet") return heartbeat ?? READY;

  // The conditions stay as a former gardenlet has left them.
  const isCurrent = pods.some(({ metadata }) => metadata.name === gardener?.name && !metadata.deletionTimestamp);
  if (!isCurrent || releaseOf(gardener?.version ?? "") !== releaseOf(version)) {
    return unmet("ExtensionsReady") ?? waiting("the current gardenlet has not taken up its Seed yet");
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
