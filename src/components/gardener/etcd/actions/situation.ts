// What the command `restore` finds before it asks for anything. It must tell a new request from one that it has begun
// or made already, and only the request itself can say which: the user gives no id.
import type { RestoreTarget } from "../../../../backup-agent/index.ts";
import { digestOf } from "../../../../kube/index.ts";
import { Refusal, type ActionTask } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import { observeEtcd } from "../observe.ts";
import { presentDataOf, type PresentData } from "../restore/given-up.ts";
import { describeTarget, type RestoreRequest } from "../restore/request.ts";
import { restoreProgress } from "../restore/progress.ts";
import type { ActionContext } from "./context.ts";
import { otherStore } from "./store.ts";

export interface RestoreSituation {
  /** The unfinished restore that this request has begun, or else a restore that the garden has not had. */
  request: RestoreRequest;
  isBegun: boolean;
  /** The garden's last restore, if this request has made it and etcd serves. */
  made: { id: string; at: string; isRecent: boolean } | undefined;
  present: PresentData;
  isDamaged: boolean;
  /** The id of a restore in the imports, unless the garden is known to have had it. */
  rival: string | undefined;
}

export interface RestoreHistory {
  finished: readonly string[];
  inProgress?: { id: string };
  last?: { id: string; at: string };
  serves: boolean;
  now: Date;
}

/** For this long, the same request means the same restore. Later, it is more likely to come from a shell's history. */
const RECENT_MS = 24 * 3600_000;

/** `prefix` stands for the request. The number after it makes each id, and so each code, good for one restore. */
export function placeInHistory(
  prefix: string,
  { finished, inProgress, last, serves, now }: RestoreHistory,
): Pick<RestoreSituation, "isBegun" | "made"> & { id: string } {
  if (inProgress?.id.startsWith(prefix)) return { id: inProgress.id, isBegun: true, made: undefined };
  const earlier = new Set([...finished, ...(inProgress ? [inProgress.id] : [])]);
  const isMade = last?.id.startsWith(prefix) && last.id === finished.at(-1) && !inProgress && serves;
  const made =
    last && isMade ? { id: last.id, at: last.at, isRecent: +now - Date.parse(last.at) < RECENT_MS } : undefined;
  return { id: `${prefix}${earlier.size + 1}`, isBegun: false, made };
}

/** Otherwise the run would stop the garden and finish that restore, before it could ask for this one's confirmation. */
function anotherComesFirst({ target }: RestoreRequest): Refusal {
  return new Refusal(
    `Another restore is half done: the garden is going back to ${describeTarget(target)}. Nothing was changed. ` +
      "Run reconcile, which finishes that restore. To go to another point, then run restore again.",
  );
}

export async function situationTask(
  { etcd, stored, restored, cluster }: ActionContext,
  { target, from }: { target: RestoreTarget; from?: string },
): Promise<ActionTask<RestoreSituation>> {
  const live = await observeEtcd(etcd, cluster);
  const { finished, inProgress, comesFirst } = restoreProgress(stored, restored, live);
  const imported = etcd.given.restore?.id;
  const rival = imported !== undefined && !finished.includes(imported) ? imported : undefined;
  const store = from === undefined ? undefined : otherStore(etcd, from);
  const present = presentDataOf(live.view);
  const last = (stored ?? restored)?.lastRestore;
  const history = { finished, inProgress, last, serves: present.kind === "serving", now: cluster.now };
  return {
    title: "Look at etcd",
    run: async (task) => {
      // In an empty cluster, the namespace exists only now. Its UID tells this cluster's restores from a lost one's.
      const home = await task.read("runtime").get({ apiVersion: "v1", kind: "Namespace", name: NAMESPACE });
      const prefix = `restore-${digestOf([target, from, home?.metadata.uid]).slice(0, 12)}-`;
      const { id, ...place } = placeInHistory(prefix, history);
      if (inProgress && comesFirst && !place.isBegun) throw anotherComesFirst(inProgress);
      const isDamaged = live.view.alarms.some(({ alarm }) => alarm === "CORRUPT");
      return { ...place, request: { id, target, ...(store && { from: store }) }, present, isDamaged, rival };
    },
  };
}
