import { installationOf } from "../../kube/marks.ts";
import { describeRef, refKey, type Live } from "../../kube/objects.ts";
import type { DeleteOptions, Observation } from "../../operation/component.ts";
import type { Placed } from "../../operation/plan.ts";
import { Refusal } from "../../operation/refusal.ts";

export function isListed(inventory: readonly Placed[], { cluster, ref }: Placed): boolean {
  return inventory.some((each) => each.cluster === cluster && refKey(each.ref) === refKey(ref));
}

/** Whether the object exists, and either we never applied it or someone has since put their own in its place. */
export function isTheirs(live: Live<object> | undefined, place: Placed, inventory: readonly Placed[]): boolean {
  return live !== undefined && !(isListed(inventory, place) && installationOf(live) !== undefined);
}

/** Those of the places where someone has put their own object in the place of ours. Pruning and `delete` must spare them. */
export async function readReplaced(observation: Observation<unknown>, places: readonly Placed[]): Promise<Placed[]> {
  const { inventory } = observation;
  const listed = places.filter((place) => isListed(inventory, place));
  const live = await readAll(observation, listed);
  return listed.filter((place, index) => isTheirs(live[index], place, inventory));
}

/**
 * `delete` removes only what the inventory names, and must not pass for done where that is nothing. This looks for the
 * objects that would show an installation, warns of those that will stay, and says whether there are any.
 */
export async function checkInventory(
  observation: Observation<unknown>,
  witnesses: readonly Placed[],
  { force }: DeleteOptions,
): Promise<boolean> {
  const { inventory, findings } = observation;
  const unlisted = witnesses.filter((place) => !isListed(inventory, place));
  const live = await readAll(observation, unlisted);
  const staying = unlisted.flatMap(({ cluster, ref }, index) => {
    const found = live[index];
    if (!found || found.metadata.deletionTimestamp) return [];
    return {
      name: `${describeRef(ref)} in the ${observation.clusters[cluster]?.label}`,
      installation: installationOf(found),
    };
  });

  const orphan = staying.find(({ installation }) => installation !== undefined);
  if (orphan && inventory.length === 0 && !force) {
    throw new Refusal(
      `${orphan.name} belongs to the installation ${orphan.installation}, but these imports lead to no inventory, ` +
        "so it would stay. Correct their namespace or, if the state was lost, run reconcile first. --force skips this check.",
    );
  }
  for (const { name } of staying) findings.warn([], `${name} stays, because this installation did not make it`);
  return staying.length > 0;
}

function readAll(observation: Observation<unknown>, places: readonly Placed[]): Promise<(Live | undefined)[]> {
  return Promise.all(places.map(async ({ cluster, ref }) => observation.clusters[cluster]?.get(ref)));
}
