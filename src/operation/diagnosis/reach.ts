// Which clusters an installation has, and which of them answer.
import type { V1Secret } from "@kubernetes/client-node";
import { clusterForFlag } from "../../imports/clusters.ts";
import type { ClusterAccess } from "../../imports/kubeconfig/index.ts";
import type { Cluster } from "../../kube/cluster.ts";
import { readText } from "../../kube/connection/request.ts";
import { hasStatus, messageOf } from "../../kube/errors.ts";
import { installationOf } from "../../kube/marks.ts";
import { labelOf } from "../model/clusters.ts";
import type { Component } from "../model/component.ts";
import type { ClusterName, ClusterRef } from "../model/plan.ts";
import { bareInput } from "../session/bare-input.ts";
import { withSession, type RunOptions, type Session } from "../session/session.ts";
import { statePlace } from "../state/store.ts";
import { decodeStored, runWithoutState } from "../state/stored.ts";
import { unreachableReason } from "../session/reachability.ts";
import { ClusterUnreachable } from "./links.ts";
import type { DiagnosisRules, PartDiagnosis, Route, Verdict } from "../model/diagnosis.ts";

export interface Installation {
  component: Component & { diagnosis: DiagnosisRules };
  /** The checks that the later parts of a landscape add. */
  parts: readonly PartDiagnosis[];
  /** The clusters that the user has named, with `runtime` first. */
  clusters: Record<ClusterName, ClusterAccess>;
  /** The secret values of the imports, if there are imports. */
  secrets?: readonly string[];
}

export interface Reach {
  session: Session;
  inventory: readonly ClusterRef[];
  /** Whether each of the installation's clusters answers. The key `state` is present if the state cannot be read. */
  answers: ReadonlyMap<ClusterName | "state", Verdict>;
  /** The clusters that answer. */
  reached: ClusterName[];
  /** Throws `ClusterUnreachable` for a cluster that does not answer. */
  cluster(name: ClusterName): Cluster;
}

interface Located {
  inventory: readonly ClusterRef[];
  routes: Map<ClusterName, Route>;
  answers: Map<string, Verdict>;
}

function giveKubeconfig(session: Session, name: ClusterName): string {
  return `Give a kubeconfig for it with --${session.roleOf(name)}-kubeconfig.`;
}

/** Throws if the state cannot be read, or if it is gone while the installation's workloads are still there. */
async function readInventory(session: Session, rules: DiagnosisRules): Promise<readonly ClusterRef[]> {
  const place = statePlace(session);
  const runtime = session.cluster("runtime");
  const secret = await runtime.get<V1Secret>(place.ref);
  if (secret) return decodeStored(secret, session.describe(place), session.component).inventory;
  const workloads = rules.evidence(["runtime"]).objects.filter(({ ref }) => ref.namespace === session.home.namespace);
  const found = await Promise.all(workloads.map(({ ref }) => runtime.get(ref)));
  if (!found.some((live) => live && installationOf(live) === session.installation)) return [];
  const run = runWithoutState(session.component);
  throw new Error(`${session.describe(place)} is gone, and may have held the only copy of a key. Run ${run}.`);
}

async function locate(
  session: Session,
  { component, clusters }: Pick<Installation, "component" | "clusters">,
): Promise<Located> {
  const located: Located = { inventory: [], routes: new Map(), answers: new Map() };
  const { answers, routes } = located;
  const subject = session.label("runtime");
  const away = await unreachableReason(session, "runtime");
  answers.set("runtime", { subject, state: away ? "broken" : "ok", detail: away ?? "it answers" });
  if (away) return located;
  located.inventory = await readInventory(session, component.diagnosis).catch((error: unknown) => {
    answers.set("state", {
      subject: "state",
      state: hasStatus(error, 403) ? "unknown" : "degraded",
      detail: messageOf(error),
    });
    return [];
  });
  for (const [name, find] of Object.entries(component.diagnosis.routes).filter(([name]) => !clusters[name])) {
    const route = await find(session.cluster("runtime"), located.inventory).catch((error: unknown) => {
      const subject = labelOf(session.input, name);
      answers.set(name, { subject, state: "unknown", detail: messageOf(error), remedy: giveKubeconfig(session, name) });
    });
    if (route) routes.set(name, route);
  }
  return located;
}

/** The cluster, with no retries: in a diagnosis, a failure is a result. */
function askingOnce(session: Session, name: ClusterName, route: Route | undefined): Cluster {
  const cluster = session.cluster(name);
  const headers = route && "forward" in route && route.token ? { authorization: `Bearer ${route.token}` } : undefined;
  return cluster.with({ urgent: true, timeoutMs: 2 * cluster.settings.timeoutMs, headers });
}

async function answerOf(session: Session, name: ClusterName, route: Route | undefined): Promise<Verdict> {
  const cluster = askingOnce(session, name, route);
  const subject = cluster.label;
  try {
    await cluster.call({ what: "ask whether it is ready", method: "GET", path: "/readyz" }, readText);
    return { subject, state: "ok", detail: "it answers" };
  } catch (error) {
    const failed = hasStatus(error, 500) ? error.detail.match(/(?<=\[-\])\S+/g) : undefined;
    const remedy = "Read the log of its kube-apiserver, and check the etcd behind that.";
    if (failed) return { subject, state: "broken", detail: `its checks fail: ${failed.join(", ")}`, remedy };
    // The fault may lie in our own access. For example, an address for pods may not be reachable from this machine.
    const isOurWay = hasStatus(error, 401, 403) || (route && "direct" in route && !hasStatus(error, 500));
    if (!isOurWay) return { subject, state: "broken", detail: messageOf(error), remedy };
    return { subject, state: "unknown", detail: messageOf(error), remedy: route && giveKubeconfig(session, name) };
  }
}

/** Finds routes to the clusters that the user has not named, and runs `work` with a session that has all clusters. */
export async function withReach<T>(
  installation: Installation,
  options: RunOptions,
  work: (reach: Reach) => Promise<T>,
): Promise<T> {
  const { component, secrets = [] } = installation;
  const named = Object.entries(installation.clusters);
  const clusters = Object.fromEntries(named.map(([word, access]) => [clusterForFlag(component, word) ?? word, access]));
  const place = { home: component.diagnosis.home, clusters, secrets };
  const { inventory, routes, answers } = await withSession(bareInput(component, place), options, (session) =>
    locate(session, { component, clusters }),
  );
  const found = [...routes];
  const input = bareInput(component, {
    ...place,
    clusters: {
      ...clusters,
      ...Object.fromEntries(found.flatMap(([name, way]) => ("direct" in way ? [[name, way.direct]] : []))),
    },
    forwarded: Object.fromEntries(found.flatMap(([name, way]) => ("forward" in way ? [[name, way.forward]] : []))),
  });
  return withSession(input, options, async (session) => {
    const asking = (name: ClusterName): Cluster => askingOnce(session, name, routes.get(name));
    const ask = async (name: ClusterName) => answers.set(name, await answerOf(session, name, routes.get(name)));
    await Promise.all(session.otherClusters.map(ask));
    const reached = session.clusters.filter((name) => answers.get(name)?.state === "ok");
    const cluster = (name: ClusterName): Cluster => {
      if (!reached.includes(name)) throw new ClusterUnreachable();
      return asking(name);
    };
    const result = await work({ session, inventory, answers, reached, cluster });
    options.signal?.throwIfAborted();
    return result;
  });
}
