import { Findings } from "../imports/findings.ts";
import { scopeOf } from "../kube/abort.ts";
import { messageOf } from "../kube/errors.ts";
import { readinessRule } from "../kube/readiness.ts";
import { readinessOf } from "./action.ts";
import { placeOf } from "./changes.ts";
import { healthOf, type Health } from "./health.ts";
import { finalObjects, planReport, type PlanReport } from "./inspect.ts";
import type { ClusterId, Credential } from "./plan.ts";
import { look, prepare, type Look } from "./prepare.ts";
import { WrongCluster } from "./refusal.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "./session.ts";

export interface StatusReport extends PlanReport {
  /** Undefined if the state could not be read. */
  installed: boolean | undefined;
  version: { desired: string; live?: string } | undefined;
  health: Health[];
  credentials: readonly Credential[];
  /** What kept the run from comparing the clusters with the imports. With any, `changes` has only missing objects. */
  problems: string[];
  /** By the cluster's clock. */
  now: Date;
}

/** Someone who asks for the status waits for it, and a cluster that is silent for this many request timeouts is away. */
const PATIENCE_IN_TIMEOUTS = 2;

/** Says in one sentence why a cluster does not answer, if it does not. */
async function whyAway(session: Session, id: ClusterId): Promise<string | undefined> {
  const cluster = session.cluster(id);
  const ms = Math.min(session.tuning.requestTimeoutSeconds * 1000 * PATIENCE_IN_TIMEOUTS, session.remainingMs() / 2);
  const scope = scopeOf(session.signal);
  const silence = `${session.label(id)}: ${cluster.server} gave no answer within ${Math.ceil(ms / 1000)} s`;
  let lastFailure: string | undefined;
  scope.abortAfter(ms, () => new Error(lastFailure ?? silence));
  const asking = cluster.with({ signal: scope.signal, onRetry: (message) => (lastFailure = message) }).version();
  return asking.then(() => undefined, messageOf).finally(() => scope.end());
}

async function wholeReport(session: Session, seen: Look): Promise<StatusReport> {
  const prepared = await prepare(session, undefined, seen);
  const { plan, store, snapshot } = prepared;
  const health = finalObjects(prepared).flatMap((desired) => {
    const ready = readinessOf(desired);
    return ready ? [healthOf(session, snapshot, { ...placeOf(desired), ready })] : [];
  });
  return {
    ...planReport(session, prepared),
    installed: store.inventory.length > 0,
    version: plan.version,
    health: await Promise.all(health),
    credentials: plan.credentials ?? [],
    problems: [],
    now: session.now(),
  };
}

function emptyReport(session: Session, problems: string[]): StatusReport {
  return {
    ...{ changes: [], restarts: [], keyChanges: [], steps: [], pending: [], warnings: [...session.warnings] },
    ...{ installed: undefined, version: undefined, health: [], credentials: [], now: session.now() },
    problems: problems.map((text) => session.redactor.redact(text)),
  };
}

/** What the inventory and the state tell without a plan, in the clusters that can be trusted to answer. */
async function partialReport(
  session: Session,
  seen: Look,
  problems: string[],
  clusters: ClusterId[],
): Promise<StatusReport> {
  const { snapshot, store, observation } = seen;
  const entries = store.inventory.filter(({ cluster }) => clusters.includes(cluster));
  const reads = await Promise.allSettled(entries.map((entry) => snapshot.get(entry)));
  const known = entries.filter((entry, index) => reads[index]?.status === "fulfilled" && !snapshot.isForbidden(entry));
  const health = known.flatMap((entry) => {
    const ready = readinessRule(entry.ref.kind);
    return ready ? [healthOf(session, snapshot, { ...entry, ready })] : [];
  });
  const missing = known.filter((entry) => !snapshot.peek(entry));
  const runtimeOnly = { ...observation, clusters: { runtime: observation.runtime }, findings: new Findings() };
  const credentials = await session.component.readCredentials?.(session.input.settings, runtimeOnly).catch(() => []);
  return {
    ...emptyReport(session, problems),
    installed: store.inventory.length > 0,
    changes: missing.map(({ cluster, ref }) => ({ cluster, ref, outcome: "created", drifted: true, fields: [] })),
    health: await Promise.all(health),
    credentials: credentials ?? [],
  };
}

async function report(session: Session): Promise<StatusReport> {
  const reasons = await Promise.all(session.clusters.map((id) => whyAway(session, id)));
  const away = reasons.filter((text) => text !== undefined);
  const reached = session.clusters.filter((_, index) => reasons[index] === undefined);
  if (!reached.includes("runtime")) return emptyReport(session, away);
  const seen = await look(session, reached).catch(messageOf);
  if (typeof seen === "string") return emptyReport(session, [seen, ...away]);
  if (away.length > 0) return partialReport(session, seen, away, reached);
  return wholeReport(session, seen).catch((error: unknown) =>
    partialReport(session, seen, [messageOf(error)], error instanceof WrongCluster ? ["runtime"] : reached),
  );
}

/** Reports all that it can reach, and names the rest. It fails only when it is stopped. */
export function readStatus(input: RunInput, options: RunOptions): Promise<StatusReport> {
  return withSession(input, options, (session) => report(session).finally(() => options.signal?.throwIfAborted()));
}
