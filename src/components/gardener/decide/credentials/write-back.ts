import { describeRef, type ObjectRef } from "../../../../kube/objects.ts";
import type { Desired } from "../../../../operation/plan.ts";
import { attempt, isSignedBy } from "../../../../pki/index.ts";
import { borrowedSecret } from "../../../../operation/desired.ts";
import type { Chain, Server } from "../../state/index.ts";
import { suppliedFor } from "./chain.ts";
import type { DecideContext } from "../context.ts";

/** Puts what we have issued in place of a `secretRef`'s content into that Secret. Each Secret is one write. */
export function writeBacks(deciding: DecideContext, inUse: Partial<Record<Server, Chain>>): Desired[] {
  const secrets = new Map<string, { ref: ObjectRef; values: Record<string, string | undefined> }>();
  for (const [server, chain] of Object.entries(inUse) as [Server, Chain][]) {
    const { given } = suppliedFor(deciding, server);
    for (const slot of ["manager", "tls", "ca"] as const) {
      const [held, { secret, source } = { secret: undefined, source: "" }] = [chain[slot], given[slot]];
      if (!held?.replaces || !secret) continue;
      const companion = slot === "ca" ? undefined : deciding.observed.companionCAs[source];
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
