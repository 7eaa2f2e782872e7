import { Findings } from "../../imports/findings.ts";
import { messageOf } from "../../kube/errors.ts";
import { readinessRule } from "../../kube/kinds.ts";
import { readinessOf } from "../apply/action.ts";
import { clusterRefOf } from "../model/changes.ts";
import { healthOf, type Health } from "../health/object-health.ts";
import { hiddenFault } from "../health/hidden-faults.ts";
import { finalObjects, planReport, type PlanReport } from "./inspect.ts";
import type { Check, ClusterName, Credential } from "../model/plan.ts";
import { prepare } from "../prepare/index.ts";
import { readRunState, type RunState } from "../state/run-state.ts";
import { WrongCluster } from "../model/refusal.ts";
import { unreachableReason } from "../session/reachability.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "../session/session.ts";

export interface StatusReport extends PlanReport {
  /** Undefined if the state could not be read. */
  installed: boolean | undefined;
  version: { desired: string; live?: string } | undefined;
  health: Health[];
  credentials: readonly Credential[];
  /**
   * What kept the run from comparing the clusters with the imports. If there is a problem, `changes` lists only missing
   * objects.
   */
  problems: string[];
  /** By the cluster's clock. */
  now: Date;
}

/** A check's reason may quote a condition, and a condition may quote a secret value of the imports. */
function masked(check: Check, mask: (text: string) => string): Check {
  const { readiness } = check;
  return readiness.state === "ready"
    ? check
    : { ...check, readiness: { ...readiness, reason: mask(readiness.reason) } };
}

async function wholeReport(session: Session, run: RunState): Promise<StatusReport> {
  const prepared = await prepare(session, undefined, run);
  const { plan, store, cache } = prepared;
  const mask = session.redactor.masker();
  const health = finalObjects(prepared).flatMap((desired) => {
    const place = clusterRefOf(desired);
    const fault = hiddenFault(desired.object, cache.peek(place));
    const ready = fault ? () => fault : readinessOf(desired);
    return ready ? [healthOf(session, cache, { ...place, ready })] : [];
  });
  return {
    ...planReport(session, prepared),
    installed: store.inventory.length > 0,
    version: plan.version,
    health: [...(await Promise.all(health)), ...(plan.checks ?? []).map((check) => masked(check, mask))],
    credentials: plan.credentials ?? [],
    problems: store.inventory.length > 0 ? [...session.down.values()] : [],
    now: session.now(),
  };
}

export function unknownStatus(...problems: string[]): StatusReport {
  return {
    changes: [],
    restarts: [],
    keyChanges: [],
    steps: [],
    effects: [],
    losses: [],
    pending: [],
    warnings: [],
    health: [],
    credentials: [],
    installed: undefined,
    version: undefined,
    now: new Date(),
    problems,
  };
}

function emptyReport(session: Session, problems: string[]): StatusReport {
  const unknown = unknownStatus(...problems.map((text) => session.redactor.redact(text)));
  return { ...unknown, warnings: [...session.warnings], now: session.now() };
}

/** The report when no plan can be made. It uses only the inventory, the state and the given clusters. */
async function partialReport(
  session: Session,
  run: RunState,
  problems: string[],
  clusters: ClusterName[],
): Promise<StatusReport> {
  const { cache, store, context } = run;
  const entries = store.inventory.filter(({ cluster }) => clusters.includes(cluster) && !session.down.has(cluster));
  const reads = await Promise.allSettled(entries.map((entry) => cache.get(entry)));
  const known = entries.filter((entry, index) => reads[index]?.status === "fulfilled" && !cache.isForbidden(entry));
  const health = known.flatMap((entry) => {
    const ready = readinessRule(entry.ref);
    return ready ? [healthOf(session, cache, { ...entry, ready })] : [];
  });
  const missing = known.filter((entry) => !cache.peek(entry));
  const credentials = await session.component.status
    ?.readCredentials?.(session.input.settings, {
      ...context,
      clusters: { runtime: context.runtime },
      findings: new Findings(),
    })
    .catch(() => []);
  return {
    ...emptyReport(session, problems),
    installed: store.inventory.length > 0,
    changes: missing.map(({ cluster, ref }) => ({ cluster, ref, outcome: "created", drifted: true, fields: [] })),
    health: await Promise.all(health),
    credentials: credentials ?? [],
  };
}

async function report(session: Session): Promise<StatusReport> {
  // A deployed cluster is not asked here. A plan can be made while it is down, and says more about why it is down.
  const ask = async (id: ClusterName) =>
    session.deployedClusters.includes(id) ? undefined : unreachableReason(session, id);
  const reasons = await Promise.all(session.clusters.map(ask));
  const away = reasons.filter((text) => text !== undefined);
  const reached = session.clusters.filter((_, index) => reasons[index] === undefined);
  if (!reached.includes(session.stateCluster)) return emptyReport(session, away);
  const run = await readRunState(session, reached).catch(messageOf);
  if (typeof run === "string") return emptyReport(session, [run, ...away]);
  if (away.length > 0) return partialReport(session, run, away, reached);
  return wholeReport(session, run).catch((error: unknown) =>
    partialReport(session, run, [messageOf(error)], error instanceof WrongCluster ? [session.stateCluster] : reached),
  );
}

/** Reports all that it can reach, and names the rest. It fails only when it is stopped. */
export function readStatus(input: RunInput, options: RunOptions): Promise<StatusReport> {
  return withSession(input, options, (session) => report(session).finally(() => options.signal?.throwIfAborted()));
}
