import { hasOurFields } from "../../kube/managed-fields.ts";
import { installationOf } from "../../kube/marks.ts";
import type { Live } from "../../kube/objects.ts";
import { isWorkload } from "../../kube/pods.ts";
import { placeOf } from "../changes.ts";
import { excluding } from "../inventory.ts";
import type { Desired, Placed } from "../plan.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Store } from "../store.ts";

const REGISTRATIONS = new Set(["APIService", "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"]);

function unmarkedAt(snapshot: Snapshot, places: readonly Placed[]): Live[] {
  return places.flatMap((place) => {
    const live = snapshot.peek(place);
    return live && installationOf(live) === undefined ? [live] : [];
  });
}

function ownersOf({ metadata }: Live): string[] {
  return metadata.ownerReferences?.map(({ uid }) => uid) ?? [];
}

/**
 * The UIDs that are known to be a former installer's. Format 1 did not list them, and an adoption that it left half
 * done shows in unmarked objects of the inventory that are older than the state.
 */
export function adoptedEarlier(snapshot: Snapshot, store: Store, places: readonly Placed[]): string[] {
  if (store.marks) return [...store.marks.adopted];
  const stored = snapshot.peek(store.place)?.metadata.creationTimestamp ?? "";
  const isOlder = ({ metadata }: Live): boolean => (metadata.creationTimestamp ?? "") <= stored;
  if (!unmarkedAt(snapshot, store.inventory).some(isOlder)) return [];
  return unmarkedAt(snapshot, places)
    .filter(isOlder)
    .map(({ metadata }) => metadata.uid);
}

/**
 * A run adopts when it finds the component itself, running or registered, and has never applied it. Gives the UIDs of
 * all that bears our names at that moment, except what some other object owns.
 */
export function adoptedNow(
  snapshot: Snapshot,
  store: Store,
  desired: readonly Desired[],
  places: readonly Placed[],
): string[] {
  const programs = desired.filter(({ object }) => isWorkload(object) || REGISTRATIONS.has(object.kind));
  const found = unmarkedAt(snapshot, excluding(programs.map(placeOf), store.inventory));
  const former = found.filter((live) => !hasOurFields(live));
  if (former.length === 0) return [];
  const owners = new Set([
    ...former.flatMap((live) => [live.metadata.uid, ...ownersOf(live)]),
    ...desired.flatMap(({ object }) => object.metadata.ownerReferences?.map(({ uid }) => uid) ?? []),
  ]);
  return unmarkedAt(snapshot, places)
    .filter((live) => ownersOf(live).every((uid) => owners.has(uid)))
    .map(({ metadata }) => metadata.uid);
}
