// Which restores are finished, which one is half done, and which one this run carries out.
import { isDeepStrictEqual } from "node:util";
import { LATEST } from "../../../../backup-agent/index.ts";
import type { Findings } from "../../../../imports/index.ts";
import { gardenField } from "../../common/names.ts";
import { hasQuorum } from "../members/view.ts";
import type { LiveEtcd } from "../observe.ts";
import type { EtcdImports } from "../settings.ts";
import type { EtcdState, Restoring } from "../state.ts";
import { prefersSurvivor, presentDataOf } from "./given-up.ts";
import { restoresOn, restoringOn } from "./record.ts";
import { requestOf, type RestoreRequest } from "./request.ts";
import { isUsable, takesPart } from "./claims.ts";

export interface RestoreProgress {
  /** The ids that are used up. */
  finished: string[];
  /** From the moment that a restore may have stopped something, until Gardener runs again. */
  inProgress?: RestoreRequest;
  /** That restore's data waits on its volume, so a run would install it before any other. */
  comesFirst: boolean;
}

export interface PendingRestore {
  request: RestoreRequest;
  /** An earlier run has begun this restore, and may have stopped the garden. */
  isResumed: boolean;
  /** That run's data is still on its volume, ready to be installed. */
  isPrepared: boolean;
  /** etcd has lost its quorum, and the members' volumes are asked before the store. */
  wantsSurvivor: boolean;
}

export interface RestoreDecision {
  state: Pick<EtcdState, "restores" | "restoring" | "lastRestore">;
  restore: PendingRestore | undefined;
}

/** The state names a restore first. The ConfigMap names it for longer, and outlasts a lost state. */
function begunRestores(stored: EtcdState | undefined, live: LiveEtcd): Restoring[] {
  return [stored?.restoring, restoringOn(live.bootstrap)].flatMap((restoring) => restoring ?? []);
}

/**
 * The ids of the finished restores are kept in four places, because each place can be lost or be replaced by an older
 * copy. `restored` is the state in the exports under `restoreFrom`.
 */
export function restoreProgress(
  stored: EtcdState | undefined,
  restored: EtcdState | undefined,
  live: LiveEtcd,
): RestoreProgress {
  const inStates = [stored, restored].flatMap((state) => state?.restores ?? []);
  const onObjects = [live.bootstrap, ...live.claims].flatMap(restoresOn);
  const [begun] = begunRestores(stored, live);
  return {
    finished: [...new Set([...inStates, ...(live.restores ?? []), ...onObjects])],
    inProgress: begun && { id: begun.id, target: begun.target },
    comesFirst: begun !== undefined && isPrepared(begun, live),
  };
}

function isPrepared({ token, first }: Restoring, { claims }: LiveEtcd): boolean {
  const claim = first && claims[first.ordinal];
  return isUsable(claim) && takesPart(claim, token);
}

/** A half-done restore comes first. Only if its prepared data is gone, another request takes its place. */
function choose(
  begun: Restoring | undefined,
  asked: RestoreRequest | undefined,
  live: LiveEtcd,
): PendingRestore | undefined {
  const isSame = begun?.id === asked?.id && isDeepStrictEqual(begun?.target, asked?.target);
  if (begun && (!asked || isSame || isPrepared(begun, live))) {
    const request = asked && isSame ? asked : { id: begun.id, target: begun.target };
    return { request, isResumed: true, isPrepared: isPrepared(begun, live), wantsSurvivor: begun.wantsSurvivor };
  }
  if (!asked) return undefined;
  const wantsSurvivor = prefersSurvivor(asked.target, presentDataOf(live.view));
  return { request: asked, isResumed: false, isPrepared: false, wantsSurvivor };
}

function checkSource(
  { request, isResumed, isPrepared, wantsSurvivor }: PendingRestore,
  begun: Restoring | undefined,
  { backup }: EtcdImports,
  findings: Findings,
): void {
  const field = gardenField("etcd", "restore", "from");
  if (isPrepared || request.from) return;
  if (isResumed && begun?.from !== undefined) {
    findings.error(field, `is required: the restore ${request.id} is half done, and must read ${begun.from} again`);
  } else if (!backup && !wantsSurvivor) findings.error(field, "is required, because this garden has no backup store");
}

export function decideRestore(
  given: EtcdImports,
  { stored, restored }: { stored: EtcdState | undefined; restored: EtcdState | undefined },
  live: LiveEtcd,
  findings: Findings,
): RestoreDecision {
  const { finished } = restoreProgress(stored, restored, live);
  const records = begunRestores(stored, live);
  let begun = records.find(({ id }) => !finished.includes(id));
  if (begun?.wantsSurvivor && hasQuorum(live.view)) {
    findings.warn([], `etcd has its quorum back, with all its data. The restore ${begun.id} is not needed any more.`);
    finished.push(begun.id);
    begun = undefined;
  }

  const asked = given.restore && !finished.includes(given.restore.id) ? requestOf(given.restore) : undefined;
  const restore = choose(begun, asked, live);
  if (restore) checkSource(restore, begun, given, findings);
  if (restore?.isResumed && asked?.id === restore.request.id && asked !== restore.request) {
    const reason = `has changed, but the restore ${asked.id} is half done, and is finished as it was begun`;
    findings.warn(gardenField("etcd", "restore"), `${reason}. To restore another point, give a new id`);
  }

  const installed = records.find(({ id }) => live.claims.flatMap(restoresOn).includes(id));
  const outcome = installed?.first && { ...installed.first.outcome, safetySnapshot: installed.safetySnapshot };
  const lastRestore = outcome ?? stored?.lastRestore ?? restored?.lastRestore;
  return { state: { restores: finished, restoring: begun, lastRestore }, restore };
}

/** The snapshots of the requested and of the last restore, which no backup prunes. */
export function filesToKeep({ restore }: EtcdImports, { lastRestore }: Pick<EtcdState, "lastRestore">): string[] {
  const names = [restore?.snapshot, lastRestore?.snapshot];
  return [...new Set(names.flatMap((name) => (name === undefined || name === LATEST ? [] : name)))];
}
