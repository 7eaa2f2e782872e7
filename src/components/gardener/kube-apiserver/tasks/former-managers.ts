import type { V1Pod } from "@kubernetes/client-node";
import { isOnSilentNode, isRunning, refKey } from "../../../../kube/index.ts";
import type { Task } from "../../../../operation/index.ts";
import { componentSelector, NAMESPACE } from "../../common/names.ts";
import { CONTROLLER_MANAGER_DEPLOYMENT } from "../names.ts";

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
export const formerManagersTask: Task<unknown> = {
  title: "Wait for the old controller manager to stop",
  async run(task) {
    if (!task.live.changes.some(({ ref }) => refKey(ref) === refKey(CONTROLLER_MANAGER_DEPLOYMENT))) return;
    await task.waitUntil({}, async () => {
      const pods = (await task.read("runtime").list<V1Pod>(PODS)) ?? [];
      const former = pods.find((pod) => pod.metadata.deletionTimestamp && isRunning(pod) && !isOnSilentNode(pod));
      return former && `waiting for the pod ${former.metadata.name} to stop`;
    });
  },
};
