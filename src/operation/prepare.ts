import { Findings, formatFinding } from "../imports/findings.ts";
import { allOrErrors } from "../kube/errors.ts";
import { valueAt } from "../kube/json.ts";
import { groupOf } from "../kube/objects.ts";
import type { Observation } from "./component.ts";
import { checkClusters } from "./ownership/identify.ts";
import { lostCredentials } from "./lost-credentials.ts";
import { checkPermissions, needsOf } from "./permissions.ts";
import type { ClusterId, Permission, Plan } from "./plan.ts";
import { checkReferences, preview, type Preview } from "./preview.ts";
import { Refusal, WrongCluster } from "./refusal.ts";
import type { Session } from "./session.ts";
import { Snapshot } from "./snapshot.ts";
import { Store } from "./store.ts";

/** What a run knows before it writes. */
export interface Look {
  snapshot: Snapshot;
  store: Store;
  observation: Observation<unknown>;
}

export interface Prepared extends Look {
  plan: Plan;
  preview: Preview;
}

const TOLERATED_SKEW_MS = 60_000;
const BUILT_IN_GROUP =
  /^([a-z]*|(rbac\.authorization|apiregistration|apiextensions|coordination|discovery|networking|scheduling)\.k8s\.io)$/;

function warnOfSkew(session: Session): void {
  const { offsetMs } = session.cluster("runtime").clock;
  if (Math.abs(offsetMs) < TOLERATED_SKEW_MS) return;
  session.warn(
    `This machine's clock is ${Math.round(Math.abs(offsetMs) / 60_000)} min ${offsetMs < 0 ? "ahead of" : "behind"} ` +
      "the runtime cluster's, whose time is used. Correct the one that is wrong.",
  );
}

/** Reads the state, and starts reading all that the inventory names in these clusters. */
export async function look(session: Session, clusters: readonly ClusterId[] = session.clusters): Promise<Look> {
  const snapshot = new Snapshot(session);
  const store = await Store.open(session, snapshot);
  warnOfSkew(session);
  // A failure shows when the object is asked for again.
  for (const entry of store.inventory.filter(({ cluster }) => clusters.includes(cluster)))
    snapshot.get(entry).catch(() => {});
  const observation = {
    runtime: snapshot.reader("runtime"),
    clusters: Object.fromEntries(clusters.map((name) => [name, snapshot.reader(name)])),
    state: store.current?.state,
    inventory: store.inventory,
    findings: new Findings(session.input.locate),
    now: session.now(),
  };
  return { snapshot, store, observation };
}

/** Runs a component's steps. A refused read explains whatever they concluded from it, so it is reported instead. */
export async function concluding<T>(
  session: Session,
  { snapshot, observation }: Look,
  steps: () => Promise<T>,
): Promise<T> {
  try {
    const result = await steps();
    observation.findings.throwIfErrors();
    return result;
  } catch (error) {
    if (error instanceof WrongCluster) throw error;
    await checkPermissions(session, { forbidden: snapshot.forbidden });
    throw error;
  } finally {
    if (snapshot.forbidden.length === 0) {
      for (const warning of observation.findings.warnings) session.warn(formatFinding(warning));
    }
  }
}

async function unservedKinds(session: Session, snapshot: Snapshot, { changes }: Preview): Promise<string[]> {
  const created = changes.filter(({ outcome }) => outcome === "created");
  const defined = new Set(
    created.map(({ cluster, desired }) => `${cluster} ${String(valueAt(desired?.object, ["spec", "names", "kind"]))}`),
  );
  const doubtful = created.filter(
    ({ cluster, ref }) => !BUILT_IN_GROUP.test(groupOf(ref.apiVersion)) && !defined.has(`${cluster} ${ref.kind}`),
  );
  const served = await allOrErrors(
    doubtful.map(({ cluster, ref }) => snapshot.reader(cluster).serves(ref.apiVersion, ref.kind)),
  );
  return doubtful
    .filter((_, index) => !served[index])
    .map(
      (change) => `${session.describe(change)} needs ${change.ref.apiVersion}, which is not served. Install its CRD.`,
    );
}

/** Observes, decides and checks. It writes nothing. Given what the Lease needs, it also checks the right to write. */
export async function prepare(session: Session, leaseNeeds?: readonly Permission[], begun?: Look): Promise<Prepared> {
  const { component, input } = session;
  const seen = begun ?? (await look(session));
  const { snapshot, store, observation } = seen;
  const { plan, previewed } = await concluding(session, seen, async () => {
    const observing = component.observe(input.settings, observation);
    // What it makes of a wrong cluster matters less than the cluster being wrong.
    observing.catch(() => {});
    const replaced = await checkClusters(session, seen);
    const observed = await observing;
    for (const name of replaced) {
      session.warn(
        `The ${session.label(name)} has none of this installation's objects, and is taken for the replacement ` +
          "of a lost one. If its kubeconfig is wrong, correct it: the objects in the former cluster stay.",
      );
    }
    observation.findings.throwIfErrors();
    const plan = await component.decide(input.settings, observed, observation);
    observation.findings.throwIfErrors();
    const previewed = await preview(session, snapshot, store, plan);
    for (const stage of previewed.stages) checkReferences(stage, store.place, observation.findings);
    return { plan, previewed };
  });

  const { changes } = previewed;
  const tasks = plan.stages.flatMap(({ waves }) => waves.flatMap(({ task }) => task?.needs ?? []));
  const writing =
    leaseNeeds && (snapshot.forbidden.length > 0 || changes.some(({ outcome }) => outcome !== "unchanged"));
  const needs = writing ? [...needsOf(changes, session.wait), ...tasks, ...leaseNeeds] : [];
  const [unserved] = await Promise.all([
    unservedKinds(session, snapshot, previewed),
    checkPermissions(session, { forbidden: snapshot.forbidden, needs, changes: writing ? changes : [] }),
  ]);
  const obstacles = [...previewed.obstacles, ...lostCredentials(session, snapshot, previewed), ...unserved];
  if (obstacles.length > 0) throw new Refusal(obstacles.join("\n"));
  return { ...seen, plan, preview: previewed };
}
