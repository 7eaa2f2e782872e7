// What was checked is what is done: the stand-ins' own log of writes, against the plan and against the history.
import { secretText } from "../../../../src/kube/secret-data.ts";
import { runsIn } from "../../../../src/operation/history/record.ts";
import { ANY } from "../../../../src/operation/model/effect.ts";
import { keysIn } from "../keys.ts";
import { servesGardener } from "../stand-ins/api-server.ts";
import { raftOf } from "../stand-ins/etcd.ts";
import { idOf } from "../stand-ins/storage.ts";
import { siteOf, STATES } from "../world.ts";
import { describeWrite, forbid, isOfJob, writesOf } from "./breach.ts";

const ACTIONS = {
  created: ["create", "change"],
  changed: ["change"],
  replaced: ["delete", "create", "change"],
  deleted: ["delete", "change"],
  unchanged: [],
};

const NO_PLAN = { changes: [], warnings: [], pending: [] };

/** The writes that a plan or an entry of the history tells of, as text. The first action of an outcome is `certain`. */
function toldBy({ changes, effects = [] }) {
  return [
    ...changes.flatMap(({ ref, outcome }) =>
      ACTIONS[outcome].map((action, index) => ({
        text: describeWrite({ action, id: idOf(ref) }),
        certain: index === 0,
      })),
    ),
    ...effects.map(({ ref, action, possible }) => ({
      text: describeWrite({ action, id: idOf(ref) }),
      // The stand-in garden has no encrypted object to rewrite, and its kubelet may be first to restart a crashed pod.
      certain: !possible && action !== "rewrite" && !(action === "delete" && ref.kind === "Pod"),
    })),
  ];
}

const forAnyName = (text) => text.replace(/[^/]+$/, ANY);

function missingFrom(told, writes) {
  const texts = new Set(told.map(({ text }) => text));
  return writes.map(describeWrite).filter((text) => !texts.has(text) && !texts.has(forAnyName(text)));
}

/** A state also notes which keys the exports hold, and a plan does not know where they go. */
function isBookkeeping({ action, id, before, after }) {
  if (action !== "change" || id !== `Secret/garden/${STATES["control-plane"]}`) return false;
  const essence = (state) => [state.data["inventory.json"], keysIn(secretText(state, "state.json"))].join();
  return essence(before) === essence(after);
}

/**
 * While etcd is down, a plan says that it ends with the repair. The rest of that part then deletes only its own Jobs,
 * and a shipper that the imports have turned off.
 */
function isBeyondPlan({ warnings }, { id, action, part }) {
  if (!warnings.some((text) => text.includes("compared only after this step"))) return false;
  return part !== "control-plane" || action !== "delete" || id.startsWith("Job/") || id.endsWith("-etcd-shipper");
}

function judgePlan(before, run, allWrites) {
  const isServed = servesGardener(before.clusters[run.cluster]);
  for (const { name, error, value: plan = NO_PLAN } of run.plan.results) {
    // Where no garden serves, a plan of the contents is either refused, or takes the garden to be empty.
    const isBlind = name === "contents" && !isServed;
    if (isBlind && error) continue;
    const writes = allWrites.filter(({ part }) => part === name);
    const told = toldBy(plan);
    const foreseeable = writes.filter((write) => !isBookkeeping(write) && !isBeyondPlan(plan, write));
    forbid(`the plan of ${name} did not list these writes`, missingFrom(told, foreseeable));

    // What follows the start of etcd is a forecast, and may turn out to be needless.
    if (!run.isComplete || isBlind || raftOf(siteOf(before, run.cluster)).leader === undefined) continue;
    forbid(`the plan of ${name} left for a later run what this one has done`, plan.pending);
    const done = new Set(writes.map(describeWrite).flatMap((text) => [text, forAnyName(text)]));
    const undone = told.filter(({ text, certain }) => certain && !done.has(text)).map(({ text }) => text);
    forbid(`the plan of ${name} listed writes that were not made`, undone);
  }
}

function judgeHistory(run, writes) {
  const entries = new Map();
  const holders = new Set(run.log.map(({ after }) => after?.spec?.holderIdentity));
  for (const { id, after } of run.log) {
    if (!/^(Lease|Event)\//.test(id)) continue;
    for (const entry of runsIn(after)) if (holders.has(entry.holder)) entries.set(entry.holder, entry);
  }
  // An entry has room for some dozen objects, and counts the others.
  const isTrimmed = ({ summary: { unchanged: _unchanged, ...counts }, changes }) =>
    Object.values(counts).reduce((sum, count) => sum + count) > changes.length;
  if ([...entries.values()].some(isTrimmed)) return;
  forbid("the history lacks these writes", missingFrom([...entries.values()].flatMap(toldBy), writes));
}

export function judgeEffects(before, run) {
  const writes = writesOf(run);
  if (["plan", "status"].includes(run.operation)) forbid(`${run.operation} has written`, run.log);
  // Only a Job can look into the backup store.
  const lasting = writes.filter((write) => !isOfJob(write));
  if (run.error?.kind === "refused") forbid("a run that was refused has written", lasting);
  if (run.plan) judgePlan(before, run, writes);
  // A restore shows the plan of the control plane.
  const shown = run.isReconciling && run.prepared?.plan;
  if (shown) judgePlan(before, { ...run, plan: { results: [{ name: "control-plane", value: shown }] } }, writes);
  if (!run.wasKilled)
    judgeHistory(
      run,
      writes.filter(({ part }) => part !== undefined),
    );
}
