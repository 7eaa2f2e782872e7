import { installationOf } from "../../kube/marks.ts";
import { describeRef, refKey, type Live } from "../../kube/objects.ts";
import type { DeleteOptions, ObserveContext } from "../../operation/component.ts";
import type { ClusterRef } from "../../operation/plan.ts";
import { Refusal } from "../../operation/refusal.ts";

export function isListed(inventory: readonly ClusterRef[], { cluster, ref }: ClusterRef): boolean {
  return inventory.some((each) => each.cluster === cluster && refKey(each.ref) === refKey(ref));
}

/** Whether the object exists, and either we never applied it or someone has since put their own in its place. */
export function isTheirs(live: Live<object> | undefined, place: ClusterRef, inventory: readonly ClusterRef[]): boolean {
  return live !== undefined && !(isListed(inventory, place) && installationOf(live) !== undefined);
}

/** Those of the places where someone has put their own object in the place of ours. Pruning and `delete` must spare them. */
export async function readReplaced(
  context: ObserveContext<unknown>,
  places: readonly ClusterRef[],
): Promise<ClusterRef[]> {
  const { inventory } = context;
  const listed = places.filter((place) => isListed(inventory, place));
  const live = await readAll(context, listed);
  return listed.filter((place, index) => isTheirs(live[index], place, inventory));
}

/**
 * `delete` removes only what the inventory names, and must not pass for done where that is nothing. This looks for the
 * objects that would show an installation, warns of those that will stay, and says whether there are any.
 */
export async function checkInventory(
  context: ObserveContext<unknown>,
  witnesses: readonly ClusterRef[],
  { force }: DeleteOptions,
): Promise<boolean> {
  const { inventory, findings } = context;
  const unlisted = witnesses.filter((place) => !isListed(inventory, place));
  const live = await readAll(context, unlisted);
  const staying = unlisted.flatMap(({ cluster, ref }, index) => {
    const found = live[index];
    if (!found || found.metadata.deletionTimestamp) return [];
    return {
      name: `${describeRef(ref)} in the ${context.clusters[cluster]?.label}`,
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

function readAll(context: ObserveContext<unknown>, places: readonly ClusterRef[]): Promise<(Live | undefined)[]> {
  return Promise.all(places.map(async ({ cluster, ref }) => context.clusters[cluster]?.get(ref)));
}
