import type { V1NetworkPolicy } from "@kubernetes/client-node";
import { listIfAllowed, NETWORK_POLICY, type Live } from "../../../kube/index.ts";
import { ETCD_POLICY } from "../../../manifests/index.ts";
import { isListed, type ObserveContext } from "../../../operation/index.ts";
import { NAMESPACE, runtimeRef } from "./names.ts";

/** The NetworkPolicies of the namespace `garden`. Undefined without the right to list them. */
export function readPolicies({ runtime }: ObserveContext<unknown>): Promise<Live<V1NetworkPolicy>[] | undefined> {
  return listIfAllowed<V1NetworkPolicy>(runtime, { ...NETWORK_POLICY, namespace: NAMESPACE, watch: true });
}

/** Whether this run gives a deployed etcd its policy. A run without rights on NetworkPolicies still does the rest. */
export async function managesEtcdPolicy(context: ObserveContext<unknown>): Promise<boolean> {
  return isListed(context.inventory, runtimeRef(ETCD_POLICY)) || (await readPolicies(context)) !== undefined;
}
