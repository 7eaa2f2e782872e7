import { idOf, keysOf, type Key } from "../../../credentials/index.ts";
import { parseRules } from "../../../operation/index.ts";
import type { KeyHolder } from "./exported-keys.ts";

function keysIn({ active, change, retired }: KeyHolder["encryption"]): Key[] {
  const rules = [active, change?.target].map((text) => (text ? parseRules(text, "the state") : undefined));
  return [...keysOf(...rules), ...retired];
}

/** Every key with which one of the two API servers may have encrypted an object in etcd, or in a backup. */
export function encryptionKeysOf(...holders: (KeyHolder | undefined)[]): Key[] {
  const servers = holders.flatMap((holder) => [holder?.encryption, holder?.virtualGarden?.kubernetes?.encryption]);
  const keys = servers.flatMap((encryption) => (encryption ? keysIn(encryption) : []));
  const byId = new Map(
    keys.map(({ provider, name, secret }) => [idOf({ provider, name, secret }), { provider, name, secret }]),
  );
  // Sorted, so that the text stays the same when a key is retired.
  return [...byId].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, key]) => key);
}
