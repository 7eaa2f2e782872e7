import { Findings } from "../../imports/findings.ts";
import { readText } from "../../kube/connection/request.ts";
import { hasStatus, messageOf } from "../../kube/errors.ts";
import { droppedPartWarnings, type InstalledPart } from "../model/later-parts.ts";
import type { ObserveContext } from "../model/component.ts";
import type { ClusterName } from "../model/plan.ts";
import { secretsAmong } from "../redaction/chart-values.ts";
import { Store } from "./store.ts";
import { LiveCache } from "../session/live-cache.ts";
import type { Session } from "../session/session.ts";

/** What a run knows before it writes. */
export interface RunState {
  cache: LiveCache;
  store: Store;
  context: ObserveContext<unknown>;
}

const TOLERATED_SKEW_MS = 60_000;

function warnAboutClockSkew(session: Session): void {
  const { offsetMs } = session.cluster(session.stateCluster).clock;
  if (Math.abs(offsetMs) < TOLERATED_SKEW_MS) return;
  session.warn(
    `This machine's clock is ${Math.round(Math.abs(offsetMs) / 60_000)} min ${offsetMs < 0 ? "ahead of" : "behind"} ` +
      `the ${session.label(session.stateCluster)}'s clock. Groundwork uses the cluster's time. Correct the clock that is wrong.`,
  );
}

/**
 * Notes whether a deployed cluster is down. A run that has just started the cluster retries as usual. Any other run
 * asks only once, and then repairs the cluster.
 */
async function noteIfDown(session: Session, name: ClusterName): Promise<void> {
  const cluster = session.cluster(name);
  const once = { urgent: true, timeoutMs: 2 * cluster.settings.timeoutMs };
  session.down.delete(name);
  // A pod that is being replaced goes on answering for a while, with its former keys.
  if (session.stage) cluster.reconnect();
  try {
    const call = { what: "ask whether it is ready", method: "GET", path: "/readyz" } as const;
    await cluster.with(session.stage ? {} : once).call(call, readText);
  } catch (error) {
    session.signal.throwIfAborted();
    if (hasStatus(error, 403)) throw error;
    session.down.set(name, messageOf(error));
  }
}

/**
 * For the control plane: the later parts that are installed. Undefined if it cannot check. It warns about dropped parts
 * only if the imports have no later part at all. Otherwise the code that runs the later parts warns.
 */
export async function readLaterParts(session: Session, { store }: RunState): Promise<InstalledPart[] | undefined> {
  const { laterParts } = session.input;
  if (!laterParts || !store.current || !session.has(laterParts.cluster) || session.down.has(laterParts.cluster)) {
    return undefined;
  }
  const installed = await laterParts.installedIn(session.cluster(laterParts.cluster));
  if (laterParts.listed.length === 0) for (const text of droppedPartWarnings(installed, [])) session.warn(text);
  return installed;
}

/** Reads the state, and starts reading all that the inventory names in these clusters. */
export async function readRunState(
  session: Session,
  clusters: readonly ClusterName[] = session.clusters,
): Promise<RunState> {
  const cache = new LiveCache(session);
  const deployed = session.deployedClusters
    .filter((name) => clusters.includes(name))
    .map((name) => noteIfDown(session, name));
  const [store] = await Promise.all([Store.open(session, cache), ...deployed]);
  warnAboutClockSkew(session);
  // A failed read is reported later, when the object is needed.
  for (const entry of store.inventory.filter(({ cluster }) => clusters.includes(cluster)))
    cache.get(entry).catch(() => {});
  const context = {
    get runtime() {
      return cache.reader("runtime");
    },
    cluster: (name: ClusterName) => cache.reader(name),
    clusters: Object.fromEntries(clusters.map((name) => [name, cache.reader(name)])),
    down: new Map(session.down),
    forecast: session.input.forecast ?? false,
    followsFoundation: session.input.followsFoundation,
    state: store.current?.state,
    inventory: store.inventory,
    findings: new Findings(session.input.locate),
    now: session.now(),
    signal: session.signal,
    addSecrets: (texts: readonly string[]) => session.addSecrets(texts),
    addChartValues: (values: object) => session.addSecrets(secretsAmong(values, session.imported.masker())),
  };
  return { cache, store, context };
}
