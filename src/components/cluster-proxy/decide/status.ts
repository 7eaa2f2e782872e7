import type { V1Deployment } from "@kubernetes/client-node";
import type { Live } from "../../../kube/objects.ts";
import type { Desired } from "../../../operation/plan.ts";
import { formatTime } from "../../../pki/index.ts";
import { inRuntime } from "../../../operation/desired.ts";
import { condition, mergeConditions, type Condition } from "../../../operation/interface/conditions.ts";
import type { LeafId } from "../settings/leaves.ts";
import type { ManagedProxyConfiguration } from "../settings/resource.ts";
import { CONFIGURATION_KIND, PROXY_API } from "../names.ts";

const USER_SERVER_SIGNED = "UserServerSecretSigned";

/** When each leaf that exists expires. */
export type Expiries = Partial<Record<LeafId, Date>>;

/** `replicas` is undefined while there is no Deployment. */
export function configurationConditions(replicas: number | undefined, expiries: Expiries): Condition[] {
  const signed = (type: string, expiry: Date | undefined) =>
    expiry
      ? condition(type, true, "SuccessfullySigned", `Expiry:${goTime(expiry)}`)
      : condition(type, false, "NotYetSigned");
  const deployed = replicas !== undefined;
  const reason = deployed ? "SuccessfullyDeployed" : "NotYetDeployed";
  return [
    condition("ProxyServerDeployed", deployed, reason, `Replicas: ${replicas ?? 0}`),
    signed("ProxyServerSecretSigned", expiries.proxyServer),
    signed("AgentServerSecretSigned", expiries.agentServer),
    signed("ProxyClientSecretSigned", expiries.proxyClient),
    ...(expiries.userServer ? [signed(USER_SERVER_SIGNED, expiries.userServer)] : []),
  ];
}

export function replicasOf(deployment: Live<V1Deployment> | undefined): number | undefined {
  return deployment && (deployment.status?.replicas ?? 0);
}

/** Conditions of other types stay, and so does the transition time of one whose status holds. */
export function configurationStatus(
  name: string,
  before: ManagedProxyConfiguration["status"],
  { conditions, generation, now }: { conditions: Condition[]; generation: number | undefined; now: Date },
): Desired {
  const wanted = conditions.some(({ type }) => type === USER_SERVER_SIGNED);
  const kept = before?.conditions?.filter(({ type }) => wanted || type !== USER_SERVER_SIGNED);
  const status = {
    conditions: mergeConditions(kept, conditions, now),
    ...(generation !== undefined && { lastObservedGeneration: generation }),
  };
  return inRuntime(
    { apiVersion: PROXY_API, kind: CONFIGURATION_KIND, metadata: { name }, status },
    { ownership: "status" },
  );
}

/** As Go prints a time, which is what readers of these messages expect. */
function goTime(time: Date): string {
  return formatTime(time).replace("T", " ").replace("Z", " +0000 UTC");
}
