import { formatTime } from "../../pki/index.ts";

export interface Condition {
  type: string;
  status: "True" | "False" | "Unknown";
  reason?: string;
  message?: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
}

export function condition(type: string, holds: boolean, reason: string, message = ""): Condition {
  return { type, status: holds ? "True" : "False", reason, message };
}

/**
 * The whole list to write: the live conditions in their order, with the wanted ones replacing or following them. A
 * transition time changes only with its status, so the same input gives the same list.
 */
export function mergeConditions(
  live: readonly Condition[] | undefined,
  wanted: readonly Condition[],
  now: Date,
): Condition[] {
  const merged = new Map(live?.map((each) => [each.type, each]));
  for (const each of wanted) {
    const before = live?.find(({ type, status }) => type === each.type && status === each.status);
    merged.set(each.type, { ...each, lastTransitionTime: before?.lastTransitionTime ?? formatTime(now) });
  }
  return [...merged.values()];
}
