// What a restore takes from the backup store before it begins: the keys, and the point that it will reach.
import {
  listAction,
  NO_KEYS_KNOWN,
  prefersSurvivor,
  resolveTarget,
  type Catalog,
  type ResolvedTarget,
  type RestoreTarget,
  type Situation,
} from "../../components/gardener/index.ts";
import { messageOf } from "../../kube/errors.ts";
import { runAction } from "../../operation/commands/action.ts";
import { kindOf } from "../../operation/model/failure.ts";
import { Refusal } from "../../operation/model/refusal.ts";
import type { RunOptions } from "../../operation/session/session.ts";
import { noSealedExports, withKeysFromStore, type GardenerInput } from "./input.ts";

export interface Listing {
  store: string;
  catalog: Catalog;
}

/** False if the data is on etcd's volumes already. A store that does not answer must not hold up such a restore. */
export function needsStore({ request, isBegun, made, present }: Situation): boolean {
  return !isBegun && !made?.isRecent && !prefersSurvivor(request.target, present);
}

/** Gives the input with the keys of the store's copy, if the user has given an age key. */
export async function consultStore(
  input: GardenerInput,
  situation: Situation,
  from: string | undefined,
  options: RunOptions,
): Promise<{ input: GardenerInput; listing?: Listing }> {
  const { hasKeys } = situation;
  const withSealedExports = input.settings.identities.length > 0;
  if (!hasKeys && !withSealedExports) throw new Refusal(NO_KEYS_KNOWN);
  if (!withSealedExports && !needsStore(situation)) return { input };

  // The restore reads every object before it stops anything, and so notices if the known keys are not enough.
  const withoutCopy = (isOptional: boolean) => (error: unknown) => {
    if (!isOptional || options.signal?.aborted || kindOf(error) === "deadline") throw error;
    options.reporter.warn(`This restore goes on without the keys in the backup store. ${messageOf(error)}`);
    return undefined;
  };
  const listed = await runAction({ ...input, warnings: [] }, options, listAction({ from, withSealedExports })).catch(
    withoutCopy(hasKeys && !needsStore(situation)),
  );
  if (!listed) return { input };
  const { sealedExports, ...listing } = listed.value;
  if (sealedExports === undefined) {
    if (hasKeys) return { input, listing };
    throw new Refusal(noSealedExports(listing.store));
  }
  const withKeys = await withKeysFromStore(input, sealedExports).catch(withoutCopy(hasKeys));
  return { input: withKeys ?? input, listing };
}

/** Throws a `Refusal` that names the nearest points, if the store lacks this one. */
export function resolveIn({ store, catalog }: Listing, target: RestoreTarget): ResolvedTarget {
  try {
    return resolveTarget(catalog, target);
  } catch (cause) {
    throw new Refusal(`Nothing was restored from ${store}. ${messageOf(cause)}`, { cause });
  }
}
