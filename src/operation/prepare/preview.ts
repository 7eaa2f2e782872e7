import type { Findings } from "../../imports/findings.ts";
import type { FieldChange } from "../../kube/apply/diff.ts";
import { allOrErrors } from "../../kube/errors.ts";
import { describeRef } from "../../kube/objects.ts";
import { actionFor } from "../apply/action.ts";
import { warnAboutControllers } from "../apply/platform-notes.ts";
import { ChangeSet, keyOf, clusterRefOf } from "../model/changes.ts";
import { CLAIMED_WAVE, excluding, REVISIONS_WAVE, widened, type Entry } from "../state/inventory.ts";
import { adoptedEarlier, adoptedNow, unmarkedAt } from "../ownership/adoption.ts";
import { checkNewRuntime, identify } from "../ownership/identify.ts";
import { isApplied } from "../model/desired.ts";
import { objectsOf } from "../model/plan.ts";
import type { Change, Desired, ClusterRef, Plan, Removal, Stage, Task, Wave } from "../model/plan.ts";
import { isRemovable } from "../apply/removal.ts";
import { withRevisions } from "./revisions.ts";
import type { Session } from "../session/session.ts";
import { liveObjects, type LiveCache } from "../session/live-cache.ts";
import type { Store } from "../state/store.ts";

export interface PlannedChange extends Change {
  fields: FieldChange[];
  /** Absent for a deletion, and for our state and home namespace. */
  desired?: Desired;
  /** One wave removes it, and a later one applies it by name. */
  reapplied?: boolean;
}

/** One write of the run. An object may have several. */
export interface PlannedWrite extends Change {
  /** Absent for a deletion. */
  desired?: Desired;
  /** Positions in the plan. Pruning comes after the last wave of the last stage. */
  stage: number;
  wave: number;
}

export interface StagePreview {
  stage: Stage;
  /** Wave by wave. */
  objects: (readonly Desired[])[];
  owned: Entry[];
  /** The owned objects, and those that the stage claims in order to prune them. */
  held: Entry[];
  /** What the inventory must forget, because it is never deleted or belongs to someone else. */
  released: ClusterRef[];
}

/** What a run would do if nothing went wrong and time sufficed. */
export interface Preview {
  stages: StagePreview[];
  changes: PlannedChange[];
  /** In the order of the run. The writes of tasks, and of our state, are not among them. */
  writes: PlannedWrite[];
  /** What the last stage no longer desires, and will be deleted. */
  pruned: ClusterRef[];
  /** Reasons to refuse, each naming its object. */
  obstacles: string[];
}

/** Every task of these stages, with the effects that the preview has added. */
export function tasksOf(stages: readonly StagePreview[]): Task<unknown>[] {
  return stages.flatMap(({ stage }) =>
    [stage.precheck, ...stage.waves.map(({ task }) => task)].flatMap((task) => task ?? []),
  );
}

export function homeNamespace({ home, stateCluster }: Session): ClusterRef {
  return { cluster: stateCluster, ref: { apiVersion: "v1", kind: "Namespace", name: home.namespace } };
}

/** The name under which the inventory stores this wave's objects. */
function storedName({ component }: Session, wave: Wave | undefined): string {
  const name = wave?.name;
  if (name !== undefined && (name === REVISIONS_WAVE || component.waves.includes(name))) return name;
  throw new Error(`the wave "${wave?.title}" applies objects, but has no name from the table of ${component.name}`);
}

function inventoryOf(
  session: Session,
  stage: Stage,
  objects: (readonly Desired[])[],
): Pick<StagePreview, "owned" | "held" | "released"> {
  const owned = new Map<string, Entry>();
  const others: ClusterRef[] = [...(stage.release ?? [])];
  for (const [position, desired] of objects.entries()) {
    for (const one of desired) {
      const place = clusterRefOf(one);
      if ((one.ownership ?? "owned") !== "owned") others.push(place);
      else if (!owned.has(keyOf(place)))
        owned.set(keyOf(place), { ...place, wave: storedName(session, stage.waves[position]) });
    }
  }
  const desired = [...owned.values()];
  const claimed = excluding(stage.claim ?? [], [...desired, ...others]).map((place) => ({
    ...place,
    wave: CLAIMED_WAVE,
  }));
  return { owned: desired, held: [...desired, ...claimed], released: excluding(others, desired) };
}

/** Reports each import that refers to an object which a run would overwrite. */
export function checkReferences({ stage, objects }: StagePreview, state: ClusterRef, findings: Findings): void {
  const written = objects.flat().filter(isApplied);
  const keys = new Set([state, ...written.map(clusterRefOf)].map(keyOf));
  for (const { field, ...place } of stage.release ?? []) {
    if (!field || !keys.has(keyOf(place))) continue;
    const remedy = "To keep its content, remove this reference. Or copy the object, and refer to the copy";
    findings.error(field, `${describeRef(place.ref)} is one that Groundwork writes. ${remedy}`);
  }
}

/** Walks the plan against the live objects, reading those not yet known. It writes nothing. */
export async function preview(session: Session, cache: LiveCache, store: Store, plan: Plan): Promise<Preview> {
  const changes = new ChangeSet<PlannedChange>();
  const live = liveObjects(cache, changes, true);
  const obstacles = new Set<string>();
  const read = (targets: readonly ClusterRef[]): Promise<unknown> => allOrErrors(targets.map((t) => cache.get(t)));
  const note = (target: ClusterRef, outcome: Change["outcome"]): void =>
    changes.record({ cluster: target.cluster, ref: target.ref, outcome, fields: [] });
  const writes: PlannedWrite[] = [];
  const noteRemoval = (target: Removal, position: Pick<PlannedWrite, "stage" | "wave">): void => {
    if (!isRemovable(session, cache, target) || changes.get(target)?.outcome === "deleted") return;
    note(target, "deleted");
    writes.push({ cluster: target.cluster, ref: target.ref, outcome: "deleted", ...position });
  };

  // Read all objects that are known beforehand in one round, instead of one round for each wave.
  const waves = plan.stages.flatMap((stage) => stage.waves);
  const named = (await Promise.all(waves.map((wave) => objectsOf(wave, live)))).flat();
  const owned = named.filter(({ ownership = "owned" }) => ownership === "owned");
  const places = [
    ...owned.map(clusterRefOf),
    ...waves.flatMap((wave) => wave.remove ?? []),
    ...(plan.stages[0].claim ?? []),
    ...store.inventory,
  ];
  await read([...named.map(clusterRefOf), ...places]);
  await allOrErrors(named.map((desired) => cache.readInVersion(clusterRefOf(desired))));
  const adopted = [
    ...adoptedEarlier(cache, store, places),
    ...adoptedNow(cache, store, owned, places),
    ...unmarkedAt(cache, plan.adopts ?? []).map(({ metadata }) => metadata.uid),
  ];
  session.identifyAs(
    identify(session, cache, store, { places, state: plan.stages[0].state }),
    adopted,
    store.inventory,
  );
  if (!store.current) await checkNewRuntime(session, cache, places);
  if (!store.current && !(await cache.get(homeNamespace(session)))) note(homeNamespace(session), "created");

  const stages: StagePreview[] = [];
  let inventory = store.inventory;
  let stateChanges = false;
  const stored = new Set(store.inventory.map(keyOf));
  for (const stage of await Promise.all(plan.stages.map((one) => withRevisions(one, cache, live)))) {
    const objects: (readonly Desired[])[] = [];
    const planned: Wave[] = [];
    for (const wave of stage.waves) {
      const position = { stage: stages.length, wave: objects.length };
      for (const target of wave.remove ?? []) noteRemoval(target, position);
      objects.push(await objectsOf(wave, live));
      for (const desired of objects.at(-1) ?? []) {
        const place = clusterRefOf(desired);
        session.redactor.addObject(desired.object, desired.sensitive);
        const { obstacle, platform, ...action } = actionFor(desired, cache.peek(place), session.identity);
        warnAboutControllers(session, place, platform);
        if (obstacle) obstacles.add(`${session.describe(place)} ${obstacle}`);
        const vanished = action.outcome === "created" && stored.has(keyOf(place));
        const earlier = changes.get(place);
        const reapplied = earlier?.outcome === "deleted" || earlier?.reapplied;
        // The comparison was made with an object that an earlier wave deletes.
        if (earlier?.outcome === "deleted") action.outcome = "replaced";
        if (action.outcome !== "unchanged") writes.push({ ...place, outcome: action.outcome, desired, ...position });
        const status = desired.ownership === "status" && earlier?.desired && earlier.outcome !== "unchanged";
        // If a status is written more than once, only its last value is shown.
        const besidesStatus = earlier?.fields.filter(({ path }) => path[0] !== "status") ?? [];
        if (status) changes.record({ ...earlier, fields: [...besidesStatus, ...action.fields] });
        else changes.record({ ...place, ...action, drifted: action.drifted || vanished, desired, reapplied });
      }
      const { task } = wave;
      const later = task?.effectsAfter?.(changes.writes);
      planned.push(task && later ? { ...wave, task: { ...task, effects: [...(task.effects ?? []), ...later] } } : wave);
    }
    const previewed = { stage: { ...stage, waves: planned }, objects, ...inventoryOf(session, stage, objects) };
    stages.push(previewed);
    inventory = widened(inventory, previewed.held, previewed.released);
    stateChanges ||= !store.holds({ state: stage.state, inventory });
  }

  const last = stages.at(-1);
  const stale = last?.stage.preliminary === undefined ? excluding(inventory, last?.owned ?? []) : [];
  for (const target of stale) noteRemoval(target, { stage: stages.length - 1, wave: last?.objects.length ?? 0 });
  const holdsFinal = (exported: boolean): boolean => {
    const state = last?.stage.finalState?.(exported, last.stage.state) ?? last?.stage.state;
    return store.holds({ state, inventory: excluding(inventory, stale) });
  };
  // Noting that the exports were written does not count as a change, because a run may have nowhere to export to.
  stateChanges ||= !holdsFinal(true) && (last?.stage.awaitsExport === true || !holdsFinal(false));
  note(store.place, !store.current ? "created" : stateChanges ? "changed" : "unchanged");
  const pruned = stale.filter((place) => changes.get(place)?.outcome === "deleted");
  return { stages, changes: changes.all, writes, pruned, obstacles: [...obstacles] };
}
