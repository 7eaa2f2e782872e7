// Rule 20: asks the API servers whether they would accept the run's writes. Nothing is stored.
import { scopeOf } from "../../kube/abort.ts";
import { checkReplacement, tryApply } from "../../kube/apply/index.ts";
import type { Cluster } from "../../kube/cluster.ts";
import { ApiError, hasStatus, ignoring, isMissingRight, isSchemaError, messageOf } from "../../kube/errors.ts";
import { withValueAt } from "../../kube/json.ts";
import { knownKind } from "../../kube/kinds.ts";
import { groupOf, type Live } from "../../kube/objects.ts";
import { rejectionOf } from "../../kube/rejection.ts";
import { applyOptions, mergePatchOf } from "../apply/action.ts";
import { keyOf } from "../model/changes.ts";
import { NOT_YET_KNOWN, type ClusterName, type ClusterRef, type Plan } from "../model/plan.ts";
import { Refusal } from "../model/refusal.ts";
import { asShared } from "../ownership/shared-namespace.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Session } from "../session/session.ts";
import { judgeAcceptance, judgeRejection, type Circumstances, type Verdict } from "./dry-run-verdict.ts";
import type { PlannedWrite, Preview } from "./preview.ts";

export interface DryRun {
  /** The number of objects whose changes the server has accepted. */
  tried: number;
  /** The objects whose changes it has not judged, or only in part. `reason` completes "not tried, because". */
  notTried: (ClusterRef & { reason: string })[];
}

/** Longer than the ten seconds that an API server gives a webhook by default. */
const TIMEOUT_FACTOR = 3;
const ATTEMPTS = 3;
const NO_RIGHT = "the kubeconfig's user may not make the change";

interface Trial extends Circumstances {
  cache: LiveCache;
  plan: Plan;
  cluster(name: ClusterName): Cluster;
}

/**
 * A client that gives up early. A run that repairs a dead webhook must not wait for that webhook first, once for each
 * object.
 */
function impatient(session: Session, name: ClusterName): { cluster: Cluster; end(): void } {
  const scope = scopeOf(session.signal);
  const usual = session.cluster(name);
  const timeoutMs = TIMEOUT_FACTOR * usual.settings.timeoutMs;
  const cluster = usual.with({
    signal: scope.signal,
    timeoutMs,
    givesUp({ error, attempt, elapsedMs }) {
      if (hasStatus(error, 429)) return false;
      if (elapsedMs > timeoutMs / 2) scope.abort(new Error(messageOf(error)));
      return attempt >= ATTEMPTS || scope.signal.aborted;
    },
  });
  return { cluster, end: () => scope.end() };
}

function isNamespaceMissing({ session, cache }: Trial, { cluster, ref }: PlannedWrite): boolean {
  const namespace = { cluster, ref: { apiVersion: "v1", kind: "Namespace", name: ref.namespace ?? "" } };
  return cache.objects.has(keyOf(namespace)) && !cache.peek(namespace) && !session.beforeWrite;
}

function reasonToSkip(trial: Trial, write: PlannedWrite): string | undefined {
  const { session, cache, plan } = trial;
  const { cluster, ref, desired, outcome } = write;
  if (session.down.has(cluster) || session.cluster(cluster).isEmpty) return "its API server is not running yet";
  if (write.stage > 0) return "a later stage of the run writes it";
  if (outcome === "deleted") {
    // An API server that is not Kubernetes' own may ignore the dry run, and really delete the object.
    const isSafe = knownKind(ref) ?? plan.dryRunGroups?.includes(groupOf(ref.apiVersion));
    return isSafe ? undefined : "a dry run of a deletion is not known to be safe for its kind";
  }
  if (JSON.stringify(desired?.object).includes(NOT_YET_KNOWN)) return "some of its values are not known yet";
  if (desired?.ownership === "status" && !cache.peek(write)) return "its status is written once it exists";
  if (!desired?.partial && isNamespaceMissing(trial, write)) return "its namespace does not exist yet";
  return undefined;
}

/** Gives false if the server has judged only a part of the write. */
async function send({ session, ...trial }: Trial, write: PlannedWrite, live: Live | undefined): Promise<boolean> {
  const cluster = trial.cluster(write.cluster);
  const dryRun = true;
  if (!write.desired) {
    if (live) await cluster.delete(live, { dryRun });
    return true;
  }
  const desired = asShared(write.desired, live, session.identity);
  const { object, ownership } = desired;
  if (ownership === "status" || ownership === "borrowed") {
    const subresource = ownership === "status" ? "status" : undefined;
    await cluster.patch(write.ref, mergePatchOf(desired), subresource, { dryRun });
  } else if (ownership === "created") {
    await cluster.create(object, { dryRun });
  } else if (write.outcome === "replaced") {
    await checkReplacement(cluster, object);
  } else {
    return tryApply(cluster, object, live, applyOptions(desired, session.identity));
  }
  return true;
}

/**
 * The server does not validate an object whose namespace is missing. A user's object is therefore also tried in our own
 * namespace. Only objections to the object itself count, because admission may treat that namespace differently.
 */
async function tryInHomeNamespace(trial: Trial, write: PlannedWrite): Promise<Verdict | undefined> {
  if (!write.desired?.partial) return undefined;
  const moved = withValueAt(write.desired.object, ["metadata", "namespace"], trial.session.home.namespace);
  const error = await checkReplacement(trial.cluster(write.cluster), moved).catch((cause: unknown) => cause);
  const rejection = rejectionOf(error);
  return rejection && rejection.by !== "admission" ? judgeRejection(trial, write, rejection) : undefined;
}

async function tryWrite(trial: Trial, write: PlannedWrite): Promise<Verdict> {
  const skipped = reasonToSkip(trial, write);
  if (skipped !== undefined) return { notTried: skipped };
  const live = trial.cache.peek(write);
  try {
    // A conflict means that a controller has just changed the object. The real write reads it again too.
    const isWhole =
      (await send(trial, write, live).catch(ignoring(409))) ??
      (await send(trial, write, await trial.cluster(write.cluster).get(write.ref)));
    if (!isWhole) return { notTried: "the run first changes who manages its fields" };
    return judgeAcceptance(trial, write);
  } catch (error) {
    trial.session.signal.throwIfAborted();
    if (isMissingRight(error)) return { notTried: NO_RIGHT };
    // A plain 500 may also be a fault of the server, which a component's own run may be about to repair.
    const isAmbiguous = hasStatus(error, 500) && !isSchemaError(error) && !write.desired?.partial;
    const rejection = isAmbiguous ? undefined : rejectionOf(error);
    const cause = error instanceof ApiError ? error.detail : messageOf(error);
    if (!rejection) return { notTried: `the server gave no verdict: ${cause}` };
    const verdict = judgeRejection(trial, write, rejection);
    const isHomeless = "notTried" in verdict && cause === `namespaces "${write.ref.namespace}" not found`;
    return (isHomeless && (await tryInHomeNamespace(trial, write))) || verdict;
  }
}

/** Tries each write of the preview. Throws a `Refusal` that names every write which the server would refuse. */
export async function dryRun(
  session: Session,
  { cache, plan, preview }: { cache: LiveCache; plan: Plan; preview: Preview },
): Promise<DryRun> {
  const clients = new Map(session.clusters.map((name) => [name, impatient(session, name)]));
  const cluster = (name: ClusterName): Cluster => clients.get(name)?.cluster ?? session.cluster(name);
  const trial = { session, cache, plan, preview, cluster };
  const early = new Set(preview.writes.filter(({ stage }) => stage === 0).map(keyOf));
  // The later stages of a rotation write the same objects again, with other keys.
  const writes = preview.writes.filter((write) => write.stage === 0 || !early.has(keyOf(write)));
  const verdicts = await Promise.all(
    writes.map(async (write) => ({ write, verdict: await tryWrite(trial, write) })),
  ).finally(() => clients.forEach((client) => client.end()));

  const obstacles = new Set<string>();
  const notTried = new Map<string, DryRun["notTried"][number]>();
  for (const { write, verdict } of verdicts) {
    const place = { cluster: write.cluster, ref: write.ref };
    if ("refused" in verdict) obstacles.add(`${session.describe(place)} ${verdict.refused}`);
    if ("notTried" in verdict && !notTried.has(keyOf(place)))
      notTried.set(keyOf(place), { ...place, reason: verdict.notTried });
  }
  if (obstacles.size > 0) throw new Refusal([...obstacles, "A dry run has shown this."].join("\n"));
  const tried = new Set(writes.map(keyOf)).size - notTried.size;
  return { tried, notTried: [...notTried.values()] };
}
