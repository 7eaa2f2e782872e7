// What a restore says before it begins.
import { describePoint, describeTarget, type ResolvedTarget, type Situation } from "../../components/gardener/index.ts";
import type { RestorePoint } from "../../operation/reports/backup-types.ts";
import type { Listing } from "./restore-store.ts";

/** Why `latest` would only lose data, because etcd serves all that the store has. Undefined for any other restore. */
export function nothingToRestore(situation: Situation, point: RestorePoint | undefined): string | undefined {
  const { request, present, isBegun, isDamaged } = situation;
  if (request.target.kind !== "latest" || present.kind !== "serving" || isBegun || isDamaged) return undefined;
  if ((point?.revision ?? 0) > present.revision) return undefined;
  const stored = point ? `, and the latest backup is of ${describePoint(point)}` : "";
  return (
    `There is nothing to restore: etcd works and is at revision ${present.revision}${stored}. Nothing was changed.\n` +
    "To undo a mistake, name a time before it; backup list shows what can be restored. To repair anything else, run reconcile."
  );
}

function sourceOf({ request, present }: Situation, listing: Listing, { snapshot, replay, point }: ResolvedTarget) {
  const changes = replay ? ", and the changes after it" : "";
  const isNamed = request.target.kind === "latest" || request.target.kind === "snapshot";
  const what = isNamed ? `the data of ${describePoint(point)}` : describeTarget(request.target);
  const newest = listing.catalog.spans.at(-1)?.to;
  const leavesOut = present.kind === "none" && request.target.kind !== "latest" && newest;
  return [
    `Restores ${what} from ${listing.store}: the snapshot ${snapshot.name}${changes}.`,
    // No confirmation says so in an empty cluster.
    ...(leavesOut && Date.parse(newest.time) > Date.parse(point.time)
      ? [`The garden will lack the newer data in the store, which reaches ${describePoint(newest)}.`]
      : []),
  ];
}

export function summaryOf(
  situation: Situation,
  listing: Listing | undefined,
  resolved: ResolvedTarget | undefined,
): string {
  const { request, isBegun, made } = situation;
  const what = describeTarget(request.target);
  if (isBegun) return `Finishes the restore of ${what}, which an earlier run has begun.`;
  const again = made && `This garden has had the same restore at ${made.at}. To only finish that one, run reconcile.`;
  const unlisted =
    request.target.kind === "latest"
      ? "Restores the newest data that a member's volume or the backup store has."
      : `Restores ${what}.`;
  return [
    ...(listing && resolved ? sourceOf(situation, listing, resolved) : [unlisted]),
    ...(again ? [again] : []),
  ].join(" ");
}

export function rivalInImports(id: string): string {
  return (
    `The imports ask for another restore (virtualGarden.etcd.restore, with the id ${id}), which the next reconcile ` +
    "would make over this one. Remove that block. Or run reconcile, to go to the block's point and give up all newer data."
  );
}
