// When a Seed may move to another cluster: only if its own cluster is lost.
import { formatAge, WrongCluster } from "../../../operation/index.ts";
import type { Loss } from "../../../operation/index.ts";
import { formatTime } from "../../../pki/index.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenletState } from "../state.ts";
import { isSilent, type Heartbeat } from "./heartbeat.ts";
import type { Installation } from "./installation.ts";
import { describeOtherHome } from "./seed-home.ts";

export interface Move {
  /** The id of the lost cluster. */
  from: string;
  /** Empty if there is evidence of the loss. */
  losses: Loss[];
}

type Found = Pick<Installation, "seed" | "marker" | "deployment" | "seedClusterIds" | "otherHome">;

/** Undefined if the Seed is where it belongs. Refuses if the seed cluster's Target is more likely a mistake. */
export function assessMove(
  { seed: name, hostsGarden }: Pick<Settings, "seed" | "hostsGarden">,
  { seed, marker, deployment, seedClusterIds: ids, otherHome: from }: Found,
  { state, heartbeat, now }: { state: GardenletState | undefined; heartbeat: Heartbeat; now: Date },
): Move | undefined {
  if (from === undefined) return undefined;
  const fault = describeOtherHome(name, from, ids);
  const refusal = (reason: string): Error =>
    new WrongCluster(`${fault} ${reason} Correct its kubeconfig, or the Seed's name.`);
  const isAnotherSeed = ids.published?.origin === "seed" && ids.published.identity !== seed?.status?.clusterIdentity;
  if (isAnotherSeed || (deployment && !state)) throw refusal("That cluster is already a Seed.");
  if (!heartbeat.isReadable) {
    throw new WrongCluster(`${fault} It is not known whether its gardenlet still works. ${heartbeat.remedy}`);
  }

  // The garden ran in the Seed's cluster and now runs here, so it has been restored into this cluster. After a quick
  // restore the last heartbeat may still be young; the run then waits to see that no other follows.
  if (hostsGarden && marker?.hostsGarden === "true" && !deployment) return { from, losses: [] };
  if (!isSilent(heartbeat, now)) throw refusal("Its gardenlet is still at work, so the Seed cannot move.");

  const { at } = heartbeat;
  const silence = at ? `since ${formatTime(at)} (${formatAge(now.getTime() - at.getTime())})` : "from the start";
  const text =
    `${fault} The Seed's gardenlet has been silent ${silence}. The Seed would move to this cluster, and the control ` +
    "planes of its Shoots would not move with it. Confirm only if the Seed's cluster is lost for good: if its gardenlet " +
    "came back, two gardenlets would work on one Seed. Otherwise correct the kubeconfig.";
  return { from, losses: [{ text, subject: [seed?.metadata.uid, from, ids.uid].join() }] };
}
