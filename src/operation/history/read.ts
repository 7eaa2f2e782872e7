import type { Cluster } from "../../kube/cluster.ts";
import { hasStatus, ignoring } from "../../kube/errors.ts";
import { holderOf, leaseRef, type LiveLease } from "../../kube/lease.ts";
import { MANAGED_BY } from "../../kube/marks.ts";
import type { KubeEvent } from "../../kube/workloads/events.ts";
import type { Home } from "../model/component.ts";
import { withSession, type RunInput, type RunOptions } from "../session/session.ts";
import { parseHome, stateName } from "../state/store.ts";
import { unreachableReason } from "../session/reachability.ts";
import { runsIn, type Run } from "./record.ts";

export interface History {
  component: string;
  namespace: string;
  /** Newest first. */
  runs: Run[];
}

const OURS = `${MANAGED_BY}=groundwork`;

function runsOfLease(lease: LiveLease, now: Date): Run[] {
  const { renewTime = "", leaseDurationSeconds = 0 } = lease.spec ?? {};
  const holder = Date.parse(renewTime) + leaseDurationSeconds * 1000 > now.getTime() ? holderOf(lease) : undefined;
  return runsIn(lease).map((run) => (run.holder === holder ? { ...run, result: "running" } : run));
}

/**
 * Reads the history from the Lease. If `delete` has removed the Lease, it reads the runs' Events until those expire.
 */
export async function historyAt(cluster: Cluster, home: Home): Promise<History> {
  const { name: component, namespace } = home;
  const lease = await cluster.get<LiveLease>(leaseRef(namespace, stateName(home)));
  if (lease) return { component, namespace, runs: runsOfLease(lease, cluster.clock.now()) };
  const query = { namespace, labelSelector: OURS, fieldSelector: `involvedObject.name=${stateName(home)}` };
  const events = await cluster.list({ apiVersion: "v1", kind: "Event", ...query }).catch(ignoring(403));
  return { component, namespace, runs: (events ?? []).flatMap(runsIn).sort((a, b) => b.time.localeCompare(a.time)) };
}

/** The last runs that wrote to the installation that the imports describe. It asks only the cluster that has the Lease. */
export function readHistory(input: RunInput, options: RunOptions): Promise<History> {
  return withSession(input, options, async (session) => {
    const away = await unreachableReason(session, session.stateCluster);
    if (away) throw new Error(away);
    return historyAt(session.cluster(session.stateCluster), session.home);
  });
}

async function listHomes(cluster: Cluster, namespace: string | undefined): Promise<Home[]> {
  const query = { namespace, labelSelector: OURS };
  const [leases = [], events = []] = await Promise.all([
    cluster.list({ apiVersion: "coordination.k8s.io/v1", kind: "Lease", ...query, metadataOnly: true }),
    cluster.list<KubeEvent>({ apiVersion: "v1", kind: "Event", ...query }).catch(ignoring(403)),
  ]);
  const names = [
    ...leases.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`),
    ...events.map(({ metadata, involvedObject }) => `${metadata.namespace}/${involvedObject.name}`),
  ];
  return [...new Set(names)].sort().flatMap((key) => parseHome(key) ?? []);
}

/**
 * The history of every installation in the cluster, or in one namespace. A user who may not list Leases gets the
 * histories of the `likely` homes that they may read.
 */
export async function historiesIn(cluster: Cluster, likely: readonly Home[], namespace?: string): Promise<History[]> {
  const listed = await listHomes(cluster, namespace).catch(ignoring(403));
  const reads = await Promise.allSettled((listed ?? likely).map((home) => historyAt(cluster, home)));
  const errors = reads.flatMap((read) => (read.status === "rejected" ? [read.reason as unknown] : []));
  const fatal = errors.find((error) => !hasStatus(error, 403) || errors.length === reads.length);
  if (fatal) throw fatal;
  return reads.flatMap((read) => (read.status === "fulfilled" && read.value.runs.length > 0 ? [read.value] : []));
}
