import { formatTarget, parseTarget, type RestoreTarget } from "../../../../backup-agent/index.ts";
import type { EtcdImports, Store } from "../settings.ts";

/** The import `virtualGarden.etcd.restore`. It has either `snapshot` or `until`. */
type RestoreImport = NonNullable<EtcdImports["restore"]>;

/** What a restore brings back. Each `id` restores once. */
export interface RestoreRequest {
  id: string;
  target: RestoreTarget;
  /** Absent for the garden's own store. It may hold credentials, so it is never stored. */
  from?: Store;
}

export function requestOf({ id, snapshot, until = "latest", from }: RestoreImport): RestoreRequest {
  const target: RestoreTarget =
    snapshot === undefined ? parseTarget(String(until)) : { kind: "snapshot", name: snapshot };
  return { id, target, ...(from && { from }) };
}

/** The import that asks for this restore. */
export function importOf({ id, target, from }: RestoreRequest): RestoreImport {
  const field = target.kind === "snapshot" ? "snapshot" : "until";
  return { id, [field]: formatTarget(target), ...(from && { from }) };
}

/** Such as "the snapshot latest.db". */
export function describeTarget(target: RestoreTarget): string {
  if (target.kind === "snapshot") return `the snapshot ${target.name}`;
  if (target.kind === "revision") return `the data of revision ${target.revision}`;
  return target.kind === "time" ? `the data of ${target.time}` : "the latest data";
}
