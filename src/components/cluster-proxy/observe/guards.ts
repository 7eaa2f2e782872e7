import type { V1Secret } from "@kubernetes/client-node";
import { managerOf } from "../../../imports/index.ts";
import { describeRef, installationOf, refOf, secretText, type ClusterReader, type Live } from "../../../kube/index.ts";
import { readClusterUid, Refusal, trustsNoneOf, type ObserveContext } from "../../../operation/index.ts";
import { AGENT_CA_SECRET, BLOCK, CONFIGURATION_KIND, SERVER_CA_SECRET } from "../names.ts";
import type { Configuration } from "../settings/model.ts";
import { matchesConfiguration, type ManagedProxyConfiguration } from "../settings/resource.ts";
import type { State } from "../state.ts";

/** The add-on manager writes the same objects, and the two would undo each other's work for ever. */
export async function refuseBesideAddonManager(hub: ClusterReader, otherRemedy = ""): Promise<void> {
  const type = { apiVersion: "apps/v1", kind: "Deployment" };
  const fieldSelector = "metadata.name=cluster-proxy-addon-manager";
  const [found] = (await hub.list({ ...type, fieldSelector, metadataOnly: true, limit: 1 })) ?? [];
  if (!found) return;
  throw new Refusal(
    `${describeRef(refOf({ ...found, ...type }))} in the ${hub.label} manages the same objects. ` +
      `Delete that Deployment first${otherRemedy}.`,
  );
}

/** Refuses a leaf's Secret that another controller manages, because Groundwork would overwrite its certificate. */
export function refuseManagedSecret(secret: Live<V1Secret> | undefined): void {
  if (!secret) return;
  const ownerReferences = secret.metadata.ownerReferences?.filter(({ kind }) => kind !== CONFIGURATION_KIND);
  const manager = managerOf({ ...secret, metadata: { ...secret.metadata, ownerReferences } });
  if (manager === undefined) return;
  throw new Refusal(
    `${describeRef(refOf(secret))} is managed by ${manager}, so Groundwork does not replace its certificate. ` +
      `Delete it, or choose another name in ${BLOCK}.secretNames.`,
  );
}

/**
 * Refuses to overwrite someone else's ManagedProxyConfiguration, as would happen if `fromConfiguration` was forgotten.
 */
export function refuseToOverwrite(resource: Live<ManagedProxyConfiguration> | undefined, wanted: Configuration): void {
  if (!resource || installationOf(resource) !== undefined || matchesConfiguration(resource, wanted)) return;
  throw new Refusal(
    `${describeRef(refOf(resource))} was not written by Groundwork, and differs from the imports. ` +
      `Set ${BLOCK}.fromConfiguration to use it as the input, or delete it with --cascade=orphan.`,
  );
}

/**
 * An installation manages one agent. Moving to a second managed cluster is refused, because nobody would renew the
 * first agent's certificate. Another cluster with the same name counts as rebuilt. Returns the agent's entry for the
 * state.
 */
export async function checkAgentCluster(
  { clusters: { second: hosted }, state, findings }: ObserveContext<State>,
  wanted?: { clusterName: string },
): Promise<State["agent"]> {
  const before = state?.agent;
  const clusterUid = hosted && (before ?? wanted) && (await readClusterUid(hosted));
  if (!clusterUid) return undefined;
  if (before && before.clusterUid !== clusterUid) {
    const fault = `is not the cluster in which this installation deployed the agent of ${before.clusterName}`;
    if (wanted && wanted.clusterName !== before.clusterName) {
      throw new Refusal(
        `hostedCluster ${fault}, and an installation has only one agent. Remove that agent first: ` +
          `run with the old hostedCluster and without ${BLOCK}.agent.`,
      );
    }
    findings.warn(["hostedCluster"], `${fault}; if that cluster still exists, remove the agent there yourself`);
  }
  return wanted && { clusterName: wanted.clusterName, clusterUid };
}

/** Why the managed cluster's agent belongs to another hub, if it does: it trusts another signer. */
export async function foreignOwnerReason({
  runtime,
  clusters,
  state,
  inventory,
}: ObserveContext<State>): Promise<string | undefined> {
  const bundleIn = async (cluster: ClusterReader | undefined, name: string): Promise<string | undefined> => {
    const entry = inventory.find(({ ref }) => ref.kind === "Secret" && ref.name === name);
    return secretText(entry && (await cluster?.get<V1Secret>(entry.ref)), "ca.crt");
  };
  const [agents, servers] = await Promise.all([
    bundleIn(clusters.second, AGENT_CA_SECRET),
    bundleIn(runtime, SERVER_CA_SECRET),
  ]);
  return trustsNoneOf(agents, [state?.trusted, servers]) ? "its agent trusts another signer" : undefined;
}

/** Whether both readers reach the same cluster, as when the hub manages itself. */
export async function isSameCluster(one: ClusterReader, other: ClusterReader): Promise<boolean> {
  const [first, second] = await Promise.all([one, other].map(readClusterUid));
  return first !== undefined && first === second;
}
