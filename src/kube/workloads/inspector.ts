import type { V1Pod, V1ReplicaSet } from "@kubernetes/client-node";
import type { Cluster } from "../cluster.ts";
import { hasStatus } from "../errors.ts";
import { configMapRef, type Live, type ObjectRef } from "../objects.ts";
import type { ListQuery } from "../reader.ts";
import { conditionOf } from "../readiness.ts";
import { byName } from "../watch/follow.ts";
import { hasEnded } from "./diagnose.ts";
import { wordsOf, type KubeEvent } from "./events.ts";
import { claimsOf, FILE_NOT_FOUND, isBeingSetUp } from "./pending-pod.ts";
import { requiredFilesOf } from "./pod-files.ts";
import { podsOf, type Workload } from "./pods.ts";
import { isCurrent, ownsPod } from "./revision.ts";
import type { Evidence } from "./trouble.ts";

const AUTOSCALER_STATUS = configMapRef("kube-system", "cluster-autoscaler-status");
/** The pods of one workload usually fail for the same reason, so it is enough to inspect a few. */
const MAX_SUSPECTS = 3;

/** Collects what the cluster reports about a workload, within our permissions. A denied request is not repeated. */
export class Inspector {
  readonly #cluster: Cluster;
  readonly #denied = new Set<string>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** `selected` are the pods that match the workload's selector. Ready pods cause no further requests. */
  async gather(workload: Workload, selected: Live<V1Pod>[]): Promise<Evidence> {
    const owned = selected.filter((pod) => ownsPod(workload, pod));
    const unready = owned.filter(
      (pod) => !hasEnded(pod) && !pod.metadata.deletionTimestamp && conditionOf(pod, "Ready")?.status !== "True",
    );
    const isDeployment = workload.kind === "Deployment";
    const replicaSets =
      isDeployment && (unready.length > 0 || conditionOf(workload, "ReplicaFailure"))
        ? await this.#list<V1ReplicaSet>({ ...podsOf(workload), apiVersion: "apps/v1", kind: "ReplicaSet" })
        : undefined;
    const current = (pod: Live<V1Pod>): number => Number(isCurrent(pod, workload, replicaSets));
    const suspects = unready.toSorted((a, b) => current(b) - current(a)).slice(0, MAX_SUSPECTS);
    // Leave out unscheduled pods whose events we do not read. They would wrongly look as if no node were coming.
    const pods = owned.filter((pod) => pod.spec?.nodeName ?? suspects.includes(pod));

    const unplaced = suspects.filter(({ spec }) => !spec?.nodeName);
    const events = await this.#events(workload, [
      ...[...(isDeployment ? [] : [workload]), ...suspects].map(({ metadata }) => `involvedObject.uid=${metadata.uid}`),
      ...unplaced
        .flatMap(claimsOf)
        .map((name) => `involvedObject.kind=PersistentVolumeClaim,involvedObject.name=${name}`),
    ]);
    const missing = await this.#missing(suspects.find(isBeingSetUp), events);
    const autoscaled = unplaced.length > 0 && (await this.#exists(AUTOSCALER_STATUS)) === true;
    return { workload, pods, replicaSets, events, missing, autoscaled };
  }

  async #list<Model>(query: ListQuery): Promise<Live<Model>[] | undefined> {
    const right = `${query.namespace}/${query.kind}`;
    if (this.#denied.has(right)) return undefined;
    return this.#cluster.list<Model>(query).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      this.#denied.add(right);
      return undefined;
    });
  }

  async #events({ metadata: { namespace } }: Workload, selectors: string[]): Promise<KubeEvent[] | undefined> {
    const lists = await Promise.all(
      [...new Set(selectors)].map((fieldSelector) =>
        this.#list<KubeEvent>({ apiVersion: "v1", kind: "Event", namespace, fieldSelector }),
      ),
    );
    return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
  }

  async #exists(ref: ObjectRef): Promise<boolean | undefined> {
    const found = await this.#list({ ...byName(ref), metadataOnly: true });
    return found && found.length > 0;
  }

  /**
   * The Secrets and ConfigMaps that the pod needs and that do not exist. We check this ourselves, because a kubelet may
   * take minutes to notice a new one.
   */
  async #missing(pod: Live<V1Pod> | undefined, events: KubeEvent[] | undefined): Promise<ObjectRef[]> {
    const named = events?.map((event) => FILE_NOT_FOUND.exec(wordsOf(event))?.[2]);
    const files = requiredFilesOf(pod?.spec)
      .filter(({ name }) => named?.includes(name) ?? true)
      .map((file) => ({ ...file, apiVersion: "v1", namespace: pod?.metadata.namespace }));
    const found = await Promise.all(files.map((ref) => this.#exists(ref)));
    return files.filter((_, index) => !(found[index] ?? named === undefined));
  }
}
