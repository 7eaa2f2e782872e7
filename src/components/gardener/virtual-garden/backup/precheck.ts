// What a run finds out about its stores before it stores a key or changes an object.
import { ignoring, refOf, type KubeObject } from "../../../../kube/index.ts";
import { openPolicy } from "../../../../manifests/index.ts";
import { Refusal, type Effect, type Task, type TaskContext } from "../../../../operation/index.ts";
import type { GardenContext } from "../decide/context.ts";
import type { GardenDecision } from "../decide/index.ts";
import { HOW_TO_RESTORE, inNamespace } from "../etcd/converge.ts";
import { BACKUP, labelsOf, metadataOf, placed } from "../names.ts";
import { markJob } from "../objects/backup.ts";
import type { JobContext } from "../objects/job-steps.ts";
import type { Store } from "../settings/index.ts";
import { JOB_NEEDS, jobEffects, removeJob, runJob } from "../tasks/jobs.ts";
import { listingJob, listStore } from "./listing.ts";
import { storeFault } from "./owner.ts";
import { describeStore, isBackupFile, isSameStore, ownerMark, restoreMark } from "./store.ts";

interface Inquiry {
  store: Store;
  /** Snapshots without a mark count as this installation's. */
  adopts: boolean;
  /** Puts this installation's mark on the store, if that may have it. */
  marks: boolean;
}

/** Lets the listing pod past a gardenlet's `deny-all`, before Groundwork's lasting policy exists. */
const PASSAGE = openPolicy(metadataOf("etcd-backup", `${BACKUP.name}-list`), { matchLabels: labelsOf("etcd-backup") }, [
  "Egress",
]);

function inquiriesOf(context: GardenContext, { etcd: data, repair }: GardenDecision): Inquiry[] {
  const { stored, restored, predecessor, live, choice } = context;
  const { backup, adopts } = choice;
  const known = stored?.etcd?.backup;
  const isNew = backup && !(known && isSameStore(known, backup));
  // A store that does not answer must not hold up the repair of a garden that has used it all along.
  const isDue = !data?.state.founded || (adopts ? !repair || !stored : isNew);
  const source = data?.restore?.from;
  const inquiries: Inquiry[] = [];
  if (backup && isDue) inquiries.push({ store: backup, adopts, marks: stored !== undefined && !repair });
  if (source && !(backup && isSameStore(source, backup)))
    inquiries.push({ store: source, adopts: (stored ?? restored ?? predecessor) !== undefined, marks: false });
  // A claim that has yet to be made holds nothing.
  const exists = ({ persistentVolumeClaim: claim }: Store) => !claim || live.etcd?.storeClaims.includes(claim);
  return inquiries.filter(({ store }) => exists(store));
}

async function withPassage(task: TaskContext<unknown>, policy: KubeObject | undefined, work: () => Promise<void>) {
  const live = policy && (await task.write("runtime").apply(policy));
  try {
    await work();
  } finally {
    if (live) await task.write("runtime", { undoing: true }).delete(live).catch(ignoring(404));
  }
}

/** Undefined if the stores are known to be ours. `isolated`: pods in this namespace need a NetworkPolicy to get out. */
export function storePrecheck(
  context: GardenContext,
  decision: GardenDecision,
  jobContext: JobContext,
  isolated: boolean,
): Task<unknown> | undefined {
  const inquiries = inquiriesOf(context, decision);
  const [first] = inquiries;
  if (!first) return undefined;
  const { owner } = jobContext;
  const exists = (context.stored ?? context.restored) !== undefined;
  const restore = decision.etcd?.restore;
  const marking = markJob(jobContext, first.store);
  const policy = isolated ? PASSAGE : undefined;

  async function inquire(task: TaskContext<unknown>, { store, adopts, marks }: Inquiry): Promise<void> {
    const files = (await listStore(task, jobContext, store)).map(({ name }) => name);
    const fault = storeFault(store, files, { owner, exists, adopts });
    if (fault) throw new Refusal(fault);
    // The state may be one from before etcd first started, which someone has put back.
    if (!decision.etcd?.state.founded && files.some(isBackupFile)) {
      throw new Refusal(
        `etcd would start empty, although the backup store (${describeStore(store)}) holds snapshots of this garden. ` +
          `Nothing was changed. To get the data back, give the last exports as restoreFrom, and ${HOW_TO_RESTORE}.`,
      );
    }
    if (restore && files.includes(restoreMark(restore.id))) {
      throw new Refusal(
        `virtualGarden.etcd.restore.id: this garden has had the restore ${restore.id} already, and has taken backups ` +
          `to ${describeStore(store)} since. Nothing was changed. Check restore.snapshot, and give a new id.`,
      );
    }
    if (!marks || files.includes(ownerMark(owner))) return;
    await runJob(task, marking);
    await removeJob(task, marking);
  }

  const ifNeeded = (effect: Effect): Effect => ({ ...effect, possible: true });
  const passage = (["create", "change", "delete"] as const).map((action) => ({ ...placed(refOf(PASSAGE)), action }));
  return {
    title: "Check whose the backup store is",
    effects: [
      ...jobEffects(listingJob(jobContext, first.store), "list the store"),
      ...(first.marks ? jobEffects(marking, "mark the store as this installation's").map(ifNeeded) : []),
      ...(policy ? passage.map(ifNeeded) : []),
    ],
    needs: [...JOB_NEEDS, ...inNamespace("", "pods/log", "get")],
    run: (task) =>
      withPassage(task, policy, async () => {
        for (const inquiry of inquiries) await inquire(task, inquiry);
      }),
  };
}
