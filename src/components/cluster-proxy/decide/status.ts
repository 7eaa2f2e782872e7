import { storedPair } from "../../../credentials/index.ts";
import { condition, inRuntime, mergeConditions, type Condition, type Desired } from "../../../operation/index.ts";
import { attempt, expiryOf, formatTime, normalisePair, PkiError } from "../../../pki/index.ts";
import { CONFIGURATION_KIND, PROXY_API } from "../names.ts";
import type { LiveProxy } from "../observe/index.ts";
import type { LeafId } from "../settings/leaves.ts";
import type { Block } from "../settings/model.ts";
import type { ManagedProxyConfiguration } from "../settings/resource.ts";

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

/** Keeps conditions of other types, and the transition time of each condition whose status has not changed. */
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

/** The status after a failed run, from the hub's live objects. A leaf counts as signed only if its key matches. */
export function observedStatus(block: Block, proxy: LiveProxy, now: Date): Desired[] {
  const { resource, recorded, deployment, leafSecrets } = proxy;
  if (!resource || !(block.fromConfiguration || recorded)) return [];
  const expiries = Object.entries(leafSecrets).map(([id, secret]) => {
    const { crt = "", key = "" } = storedPair(secret);
    return [id, attempt(() => normalisePair({ crt, key })) instanceof PkiError ? undefined : expiryOf(crt)] as const;
  });
  const replicas = deployment && (deployment.status?.replicas ?? 0);
  const conditions = configurationConditions(replicas, Object.fromEntries(expiries));
  return [configurationStatus(block.name, resource.status, { conditions, generation: undefined, now })];
}

/** Formats a time as Go does, because programs that read these messages expect that format. */
function goTime(time: Date): string {
  return formatTime(time).replace("T", " ").replace("Z", " +0000 UTC");
}
