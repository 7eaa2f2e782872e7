import type { V1ConfigMap, V1Pod } from "@kubernetes/client-node";
import { PUBLISHED_ROOT_CA } from "../../../../gardener-api/index.ts";
import { isOnSilentNode, isRunning, refKey } from "../../../../kube/index.ts";
import type { Task, TaskContext } from "../../../../operation/index.ts";
import { componentSelector, NAMESPACE, VIRTUAL_GARDEN } from "../../common/names.ts";
import { CONTROLLER_MANAGER_DEPLOYMENT } from "../names.ts";

const ELECTION_MS = 60_000;
const PODS = {
  apiVersion: "v1",
  kind: "Pod",
  namespace: NAMESPACE,
  labelSelector: componentSelector("kube-controller-manager"),
};

/**
 * Until the old pod has stopped, it is the leader, and may sign tokens and certificates with a former key. A pod on a
 * node that is cut off has lost its Lease.
 */
async function awaitFormerPods(task: TaskContext<unknown>): Promise<void> {
  if (!task.live.changes.some(({ ref }) => refKey(ref) === refKey(CONTROLLER_MANAGER_DEPLOYMENT))) return;
  await task.waitUntil({}, async () => {
    const pods = (await task.read("runtime").list<V1Pod>(PODS)) ?? [];
    const former = pods.find((pod) => pod.metadata.deletionTimestamp && isRunning(pod) && !isOnSilentNode(pod));
    return former && `waiting for the pod ${former.metadata.name} to stop`;
  });
}

/** The new pod publishes the CAs only once it is elected. The gardenlets' parts take their CAs from there. */
async function awaitPublished(task: TaskContext<unknown>, rootCAs: string): Promise<void> {
  const late = await task.waitUntil({ patience: { ms: task.wait ? ELECTION_MS : 0 } }, async () => {
    const published = await task.read(VIRTUAL_GARDEN).get<V1ConfigMap>(PUBLISHED_ROOT_CA);
    const isStale = published && published.data?.["ca.crt"] !== rootCAs;
    return isStale ? "the controller manager has not published the new CAs yet" : undefined;
  });
  if (late && task.wait) task.warn(`A gardenlet may get the garden's former CAs: ${late}. Run again.`);
}

export function formerManagersTask(rootCAs: string): Task<unknown> {
  return {
    title: "Wait for the old controller manager to stop",
    async run(task) {
      await awaitFormerPods(task);
      await awaitPublished(task, rootCAs);
    },
  };
}
