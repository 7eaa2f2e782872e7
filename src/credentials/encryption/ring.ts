import { distinct, idOf, nameInId, type Key } from "./keys.ts";
import { howToRestore, UnsafeEncryptionError, type Request } from "./request.ts";
import { keysOf } from "./rules.ts";

/** Every key that any source holds. Each ends up either in the configuration or among the retired keys. */
export function ringOf({ stored, mounted, secret, restored, given }: Request): Key[] {
  return distinct([
    ...(stored?.retired ?? []),
    ...(restored?.retired ?? []),
    ...keysOf(stored?.active, stored?.change?.target, mounted, secret, restored?.rules, given),
  ]);
}

/** The names that a new key must not have. They include those of lost keys, because a backup may bring those back. */
export function takenNames(request: Request): string[] {
  const { needed = [], retired = [] } = request.record ?? {};
  return [...ringOf(request).map(({ name }) => name), ...[...needed, ...retired].map(nameInId)];
}

/** A warning for each retired key that the record names and no source holds. Refuses if the data needs such a key. */
export function lostKeys(request: Request): string[] {
  const { record, server } = request;
  const held = new Set(ringOf(request).map(idOf));
  const lost = (ids: readonly string[] = []): string[] => ids.filter((id) => !held.has(id));
  const needed = lost(record?.needed).map(nameInId).join(", ");
  if (needed) {
    throw new UnsafeEncryptionError(
      `The ${server.names.record} says that its data needs the encryption key ${needed}, which is missing here. ${howToRestore(server)}`,
    );
  }
  return lost(record?.retired).map(
    (id) =>
      `The retired encryption key ${nameInId(id)} (${id}) is lost: the ${server.names.record} names it, but these exports ` +
      "will not contain it, and older etcd backups need it. It may still be in the exports of an earlier run or in a backup " +
      "of the state: give those exports with --restore-from or under restoreFrom, or restore that backup of the state.",
  );
}

/** The keys that an entry of `readRetiredKeys` may mean. */
export function keysNamed(name: string, ring: readonly Key[]): Key[] {
  return ring.filter((key) => key.name === name || idOf(key) === name);
}

/** The invalid entries of `readRetiredKeys`, each with its index and a message. */
export function badNames(names: readonly string[], ring: readonly Key[]): { index: number; message: string }[] {
  return names.flatMap((name, index) => {
    const found = keysNamed(name, ring);
    const all = ring.map((key) => key.name).join(", ") || "none";
    if (found.length === 0) return { index, message: `is not a key of this installation, which has ${all}` };
    const ambiguous = found.some((key) => found.some((other) => other !== key && other.provider === key.provider));
    return ambiguous ? { index, message: `names several keys; write one of ${found.map(idOf).join(", ")}` } : [];
  });
}
