// A gardenlet that finds no control plane for a Shoot builds a new one, with new CAs, a new encryption key and no record
// of the Shoot's cloud resources. It also overwrites the ShootState, which holds the only copy of the old ones. So such
// a Seed's Shoots are held until the user releases them.
import { EMERGENCY_STOP, seedRef } from "../../../gardener-api/index.ts";
import { listSome } from "../../../kube/index.ts";
import type { Check, Loss } from "../../../operation/index.ts";
import type { Observed } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";

export interface Hold {
  isHeld: boolean;
  losses: Loss[];
  checks: Check[];
  pending: string[];
}

const RELEASE = `the annotation ${EMERGENCY_STOP}: "false" in seedConfig`;

function heldReason(lostShoots: Observed["lostShoots"]): string {
  const names = lostShoots.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`).sort();
  const cause =
    names.length === 0
      ? "it has had Shoots whose control planes were lost"
      : `these Shoots have lost their control planes: ${listSome(names, 10)}. Their ShootStates, etcd backups and ` +
        "cloud resources are untouched. Gardener cannot restore such a Shoot by itself: put its control plane back by " +
        "hand, or give it up (see docs/gardenlet.md)";
  return `it reconciles no Shoot and takes no new one, because ${cause}. To go on, set ${RELEASE}`;
}

export function decideHold(
  { seed, imports }: Settings,
  { state, lostShoots }: Pick<Observed, "state" | "lostShoots">,
): Hold {
  const given = imports.componentConfiguration.seedConfig.metadata.annotations?.[EMERGENCY_STOP];
  if (given === "false") {
    const text =
      `These Shoots have lost their control planes, and ${RELEASE} releases them. The gardenlet would build them anew, ` +
      "with new keys, and overwrite the ShootStates that hold their old keys and the record of their cloud resources. " +
      "Their etcd backups cannot be read without those keys. To hold the Shoots, remove the annotation:";
    return {
      isHeld: false,
      losses: lostShoots.length > 0 ? [{ text, objects: lostShoots }] : [],
      checks: [],
      pending: [],
    };
  }
  if (!state?.shootsHeld && lostShoots.length === 0) return { isHeld: false, losses: [], checks: [], pending: [] };
  const readiness = { state: "failed", reason: heldReason(lostShoots) } as const;
  return {
    isHeld: true,
    losses: [],
    checks: [{ cluster: "garden", ref: seedRef(seed), readiness, detail: "" }],
    pending: [
      `The Seed ${seed} holds all its Shoots, because control planes were lost. Follow "Its Shoots" in docs/gardenlet.md.`,
    ],
  };
}

/** The gardenlet writes the annotation before it starts its controllers. The ShootState controller ignores it. */
export function withShootsHeld(settings: Settings): Settings {
  const imports = structuredClone(settings.imports);
  const { seedConfig, controllers } = imports.componentConfiguration;
  seedConfig.metadata.annotations = { ...seedConfig.metadata.annotations, [EMERGENCY_STOP]: "true" };
  controllers.shootState.concurrentSyncs = 0;
  return { ...settings, imports };
}
