import type { Exports } from "../../../../schemas/cluster-proxy/types.ts";
import type { Live, ObjectRef } from "../../../kube/objects.ts";
import type { Desired } from "../../../operation/plan.ts";
import { Refusal } from "../../../operation/refusal.ts";
import { inRuntime } from "../../../operation/desired.ts";
import { condition, mergeConditions, type Condition } from "../../../operation/interface/conditions.ts";
import type { Block } from "../settings/model.ts";
import type { Manager } from "../observe/index.ts";
import { BLOCK, PROXY_API, RESOLVER_KIND } from "../names.ts";
import type { Route } from "../objects/agent.ts";
import type { Settings } from "../settings/index.ts";
import { CLUSTER_SET, MANAGED_CLUSTER, setSelects, type ManagedClusterSet } from "./cluster-set.ts";
import {
  AVAILABLE,
  RESOLVER_CONDITION,
  exposureOf,
  judge,
  resolverHostName,
  resolverSpec,
} from "../settings/resolver.ts";
import type { Exposure, ResolverSpec } from "../settings/resolver.ts";

const TYPE = { apiVersion: PROXY_API, kind: RESOLVER_KIND };

interface Resolver {
  spec?: ResolverSpec;
  status?: { conditions?: Condition[] };
}

interface Entry {
  name: string;
  exposure: Exposure | undefined;
  live: Live<Resolver> | undefined;
}

export interface Resolution {
  /** The resolvers of the imports, and the status of every resolver. */
  objects: Desired[];
  /** For the agent's cluster: each once, and sorted. */
  routes: Route[];
  exports: Exports["serviceResolvers"];
}

/** Gives every resolver on the hub its condition, and finds those that apply to the agent's cluster. */
export class ServiceResolverReconciler {
  readonly #manager: Manager;
  readonly #block: Block;
  #entries: Entry[] = [];

  constructor(manager: Manager, block: Block) {
    this.#manager = manager;
    this.#block = block;
  }

  /** Reads the resolvers, the sets that they name, and the agent's ManagedCluster. */
  async setupWithManager(): Promise<void> {
    const { serviceResolvers: ours, agent } = this.#block;
    if (!ours) return;
    const { runtime } = this.#manager.context;
    const [setsServed, found = []] = await Promise.all([
      runtime.serves(CLUSTER_SET.apiVersion, CLUSTER_SET.kind),
      runtime.list<Resolver>(TYPE),
      agent && !agent.clusterLabels && this.#manager.watch("runtime", { ...MANAGED_CLUSTER, name: agent.clusterName }),
    ]);
    if (!setsServed) {
      throw new Refusal(
        `The ${runtime.label} does not serve ${CLUSTER_SET.kind} (${CLUSTER_SET.apiVersion}), which resolvers need. ` +
          `Install the CRD managedclustersets of Open Cluster Management, or remove ${BLOCK}.serviceResolvers.`,
      );
    }

    const byName = new Map(found.map((live) => [live.metadata.name, live]));
    // One that an earlier run created and the imports no longer name is about to be pruned.
    const others = [...byName].filter(
      ([name]) => !ours.some((each) => each.name === name) && !this.#manager.applied({ ...TYPE, name }),
    );
    this.#entries = [
      ...ours.map(({ name, ...exposure }) => ({ name, exposure, live: byName.get(name) })),
      ...others.map(([name, live]) => ({ name, exposure: exposureOf(live.spec), live })),
    ].sort((a, b) => (a.name < b.name ? -1 : 1));
    const sets = new Set(this.#entries.flatMap(({ exposure }) => exposure?.clusterSet ?? []));
    await Promise.all([...sets].map((name) => this.#manager.watch("runtime", setRef(name))));
  }

  reconcile(): Resolution {
    const { serviceResolvers: ours = [], agent } = this.#block;
    const labels = this.#entries.length > 0 ? this.#clusterLabels() : {};
    const routes = new Map<string, Route>();
    const objects = ours.map(({ name, ...exposure }) =>
      inRuntime({ ...TYPE, metadata: { name }, spec: resolverSpec(exposure) }),
    );

    const exports = this.#entries.map(({ name, exposure, live }) => {
      const set = exposure && this.#manager.get<ManagedClusterSet>("runtime", setRef(exposure.clusterSet));
      const { reason, message } = judge(exposure, set);
      const before = live?.status?.conditions;
      const leaving = live?.metadata.deletionTimestamp !== undefined;
      if (!leaving && !before?.some((each) => each.type === RESOLVER_CONDITION && each.reason === reason)) {
        const wanted = condition(RESOLVER_CONDITION, reason === AVAILABLE, reason, message);
        const status = { conditions: mergeConditions(before, [wanted], this.#manager.context.now) };
        objects.push(inRuntime({ ...TYPE, metadata: { name }, status }, { ownership: "status" }));
      }
      if (!agent || !exposure || !set || leaving || reason !== AVAILABLE || !setSelects(set, labels)) {
        return { name, reason };
      }
      const hostName = resolverHostName(agent.clusterName, exposure);
      routes.set(hostName, { hostName, namespace: exposure.namespace, service: exposure.service });
      return { name, reason, hostName };
    });
    return { objects, routes: [...routes.values()].sort((a, b) => (a.hostName < b.hostName ? -1 : 1)), exports };
  }

  #clusterLabels(): Record<string, string> {
    const { agent } = this.#block;
    if (!agent || agent.clusterLabels) return agent?.clusterLabels ?? {};
    const cluster = this.#manager.get("runtime", { ...MANAGED_CLUSTER, name: agent.clusterName });
    if (!cluster) {
      const message = `is absent and the hub has no ${MANAGED_CLUSTER.kind}/${agent.clusterName}, so sets see no labels`;
      this.#manager.context.findings.warn([BLOCK, "agent", "clusterLabels"], message);
    }
    return cluster?.metadata.labels ?? {};
  }
}

function setRef(name: string): ObjectRef {
  return { ...CLUSTER_SET, name };
}

/** The reconciler, with all read that it needs. Without `serviceResolvers` it reads and does nothing. */
export async function registerServiceResolverReconciler(
  manager: Manager,
  { block }: Settings,
): Promise<ServiceResolverReconciler> {
  const reconciler = new ServiceResolverReconciler(manager, block);
  await reconciler.setupWithManager();
  return reconciler;
}
