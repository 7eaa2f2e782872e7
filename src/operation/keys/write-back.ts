import type { StoredCertificate } from "../../credentials/index.ts";
import type { Supplied } from "../../imports/supplied/index.ts";
import { describeRef, type ObjectRef } from "../../kube/objects.ts";
import { attempt, isSignedBy } from "../../pki/index.ts";
import { borrowedSecret } from "../model/desired.ts";
import type { Desired } from "../model/plan.ts";

/** A certificate chain in use, and what the imports supply for each of its slots. */
interface SuppliedChain<Slot extends string> {
  chain: { ca: StoredCertificate } & Partial<Record<Slot, StoredCertificate>>;
  given: Partial<Record<Slot, Supplied>>;
}

/**
 * Writes each certificate that we have issued to replace a `secretRef`'s content back into that Secret. Each Secret
 * gets one write, in which a later entry of `slots` wins. `companionCAs` gives, by a leaf's `source`, the CA that its
 * Secret also holds.
 */
export function writeBacks<Slot extends string>(
  chains: readonly SuppliedChain<NoInfer<Slot>>[],
  slots: readonly Slot[],
  companionCAs: Record<string, string | undefined>,
): Desired[] {
  const secrets = new Map<string, { ref: ObjectRef; values: Record<string, string | undefined> }>();
  for (const { chain, given } of chains) {
    for (const slot of slots) {
      const held: StoredCertificate | undefined = chain[slot];
      const supplied: Supplied | undefined = given[slot];
      if (!held?.replaces || !supplied?.secret) continue;
      const { secret, source } = supplied;
      const companion = slot === "ca" ? undefined : companionCAs[source];
      const outdated = companion !== undefined && attempt(() => isSignedBy(held.crt, companion)) !== true;
      const values = {
        ...secrets.get(describeRef(secret.ref))?.values,
        ...((outdated || slot === "ca") && { "ca.crt": chain.ca.crt }),
        [secret.keys.crt]: held.crt,
        [secret.keys.key]: held.key,
      };
      secrets.set(describeRef(secret.ref), { ref: secret.ref, values });
    }
  }
  return [...secrets.values()].map(({ ref, values }) => borrowedSecret(ref, values));
}
