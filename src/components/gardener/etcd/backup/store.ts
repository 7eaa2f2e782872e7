// Where backups go, and how two stores are told apart.
import { RESTORE_PREFIX } from "../../../../backup-agent/index.ts";
import { digestOf } from "../../../../kube/index.ts";
import type { Store } from "../settings.ts";
import { variablePrefix } from "./settings.ts";

const ADDRESS = /_(TYPE|ENDPOINT|ACCOUNT|HOST|PORT|URL|REMOTE)$/;

/** The name of the empty file that says that this restore is finished. */
export function restoreMark(id: string): string {
  return RESTORE_PREFIX + digestOf(id);
}

export function describeStore({ persistentVolumeClaim: claim, remote }: Store): string {
  return claim === undefined ? (remote ?? "").replace(/(?<!:)\/+$/, "") : `the claim ${claim}`;
}

export function isSamePlace(one: Store, other: Store): boolean {
  return describeStore(one) === describeStore(other);
}

/** A digest of the `credentials` that say where the remote is. A new key for the same server does not change it. */
export function serverOf(store: Store & { server?: string }): string | undefined {
  if (!store.credentials) return store.server;
  const prefix = variablePrefix(store);
  const entries = Object.entries(store.credentials).filter(([name]) => name.startsWith(prefix) && ADDRESS.test(name));
  return digestOf(Object.fromEntries(entries.map(([name, value]) => [name, value.trim()])));
}

/** With other settings, the same path may be on another server. */
export function isSameStore(one: Store, other: Store): boolean {
  return isSamePlace(one, other) && one.secretRef?.name === other.secretRef?.name && serverOf(one) === serverOf(other);
}
