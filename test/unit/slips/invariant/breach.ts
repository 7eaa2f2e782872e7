import { STATES } from "../world.ts";

export const describeWrite = ({ action, id }) => [action, id].filter(Boolean).join(" ");

/** Throws if any was found. Each is a text, or an entry of a log. */
export function forbid(what, found) {
  const names = found.map((one) => (typeof one === "string" ? one : describeWrite(one)));
  if (names.length > 0) throw new Error(`${what}: ${[...new Set(names)].join(", ")}`);
}

/** A Job of the backup agent, or the Secret that it owns. */
export function isOfJob({ before, after }) {
  const { kind, metadata } = before ?? after ?? {};
  return kind === "Job" || metadata?.ownerReferences?.[0].kind === "Job";
}

function actionOf({ before, after }) {
  if (!before) return "create";
  return !after || (after.metadata.deletionTimestamp && !before.metadata.deletionTimestamp) ? "delete" : "change";
}

/** The run's own writes, without its Leases and Events. Each has an `id`, an `action`, and the `part` that held the Lease. */
export function writesOf({ log, calls }) {
  const writes = calls.map((id) => ({ id, action: "call", part: "control-plane" }));
  let part;
  for (const entry of log.filter(({ by }) => by === "groundwork")) {
    if (entry.id.startsWith("Lease/")) part = Object.keys(STATES).find((name) => entry.id.endsWith(STATES[name]));
    else if (!entry.id.startsWith("Event/")) writes.push({ ...entry, action: actionOf(entry), part });
  }
  return writes;
}
