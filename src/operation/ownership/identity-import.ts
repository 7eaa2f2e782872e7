import { WrongCluster } from "../model/refusal.ts";
import type { Session } from "../session/session.ts";
import type { Store } from "../state/store.ts";

/** The identity that the imports give, if the component has such an import. */
export function givenIdentity({ component, input }: Session): string | undefined {
  return component.identity?.imported?.of(input.settings);
}

export function storedIdentity({ component }: Session, { current }: Store): string | undefined {
  return current && component.identity?.of?.(current.state);
}

/** Why these sources do not describe the same landscape. Sources without an identity are ignored. */
export function identityConflict(
  claims: readonly { identity: string | undefined; source: string }[],
): string | undefined {
  const [first, ...others] = claims.filter(({ identity }) => identity !== undefined);
  const other = others.find(({ identity }) => identity !== first?.identity);
  if (!first || !other) return undefined;
  return (
    `This is another landscape: ${first.source} has the identity ${JSON.stringify(first.identity)}, but ${other.source} has ` +
    `${JSON.stringify(other.identity)}. An identity never changes. Check that the imports name the right clusters and identity.`
  );
}

/** Refuses imports that no longer give the identity that they once gave. Most likely an overlay is missing. */
export function refuseDroppedIdentity(session: Session, store: Store, recorded?: string): void {
  const identityImport = session.component.identity?.imported;
  // Where the state is lost, the garden's record still names the landscape.
  const stored = storedIdentity(session, store) ?? recorded;
  if (!identityImport || stored === undefined || givenIdentity(session) !== undefined) return;
  // Format 2 did not store whether the imports gave the identity.
  const wasAdopted = store.current !== undefined && identityImport.wasAdopted?.(store.current.state);
  if (!(store.marks?.identityGiven ?? !(wasAdopted || identityImport.generated.test(stored)))) return;
  throw new WrongCluster(
    `The ${session.label(session.stateCluster)} holds the landscape ${JSON.stringify(stored)}, and these imports give no identity. ` +
      `Is an overlay missing? If these are the complete imports of that landscape, add identity: ${JSON.stringify(stored)} to them.`,
  );
}
