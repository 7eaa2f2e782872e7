// etcd's alarm CORRUPT says that the members' data differs. The member that the alarm names may be intact:
// a damaged leader blames a follower. So we compare the members' hashes ourselves.
import { memberName } from "../names.ts";
import { HOW_TO_RESTORE, howToReplaceDamaged } from "./remedies.ts";
import type { EtcdView, Member } from "./view.ts";

export interface Corruption {
  /** The members whose data equals that of another member. Empty if no two agree. */
  sound: Member[];
  /** The member whose data differs from theirs. */
  damaged: Member | undefined;
}

/** Undefined without the alarm. */
export function corruptionOf({ members, alarms }: EtcdView): Corruption | undefined {
  if (!alarms.some(({ alarm }) => alarm === "CORRUPT")) return undefined;
  const hashed = members.filter(({ listed, answer }) => listed && answer?.hash !== undefined);
  const sound = hashed.filter((member) =>
    hashed.some((other) => other !== member && other.answer?.hash === member.answer?.hash),
  );
  return { sound, damaged: sound.length > 0 ? hashed.find((member) => !sound.includes(member)) : undefined };
}

export function describeCorruption({ sound, damaged }: Corruption): { fault: string; remedy: string } {
  const alarm = "etcd has the alarm CORRUPT, and takes no writes";
  if (damaged) {
    return {
      fault: `${alarm}: the data of ${memberName(damaged.ordinal)} differs from that of the other two members`,
      remedy: howToReplaceDamaged(damaged.ordinal),
    };
  }
  if (sound.length > 0) {
    const names = sound.map(({ ordinal }) => memberName(ordinal)).join(", ");
    return { fault: `${alarm}, but ${names} have the same data`, remedy: "Run reconcile, which clears the alarm." };
  }
  return {
    fault: `${alarm}, and no two members are known to have the same data`,
    remedy: `To get intact data back, ${HOW_TO_RESTORE}, and give a time from before the damage. groundwork backup list shows the times.`,
  };
}
