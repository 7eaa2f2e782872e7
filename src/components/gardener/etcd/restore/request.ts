import type { RestoreTarget } from "../../../../backup-agent/index.ts";
import type { Store } from "../settings.ts";

/** The import `virtualGarden.etcd.restore`. It has either `snapshot` or `until`. */
export interface RestoreImport {
  id: string;
  snapshot?: string;
  /** `latest`, a time or a revision. */
  until?: string | number;
  from?: Store;
}

/** What a restore brings back. Each `id` restores once. It is also a stored format: see `EtcdState.restoring`. */
export interface RestoreRequest {
  id: string;
  target: RestoreTarget;
  /** Absent for the garden's own store. */
  from?: Store;
}

function targetOf({ snapshot, until = "latest" }: RestoreImport): RestoreTarget {
  if (snapshot !== undefined) return { kind: "snapshot", name: snapshot };
  if (until === "latest") return { kind: "latest" };
  if (/^\d+$/.test(String(until))) return { kind: "revision", revision: Number(until) };
  return { kind: "time", time: new Date(until).toISOString() };
}

export function requestOf(given: RestoreImport): RestoreRequest {
  return { id: given.id, target: targetOf(given), ...(given.from && { from: given.from }) };
}

/** The import that asks for this restore. */
export function importOf({ id, target, from }: RestoreRequest): RestoreImport {
  const common = { id, ...(from && { from }) };
  if (target.kind === "snapshot") return { ...common, snapshot: target.name };
  if (target.kind === "revision") return { ...common, until: target.revision };
  return { ...common, until: target.kind === "time" ? target.time : "latest" };
}

/** Such as "the snapshot latest.db". */
export function describeTarget(target: RestoreTarget): string {
  if (target.kind === "snapshot") return `the snapshot ${target.name}`;
  if (target.kind === "revision") return `the data of revision ${target.revision}`;
  return target.kind === "time" ? `the data of ${target.time}` : "the latest data";
}
