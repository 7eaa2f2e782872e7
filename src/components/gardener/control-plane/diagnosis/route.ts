import type { V1Deployment } from "@kubernetes/client-node";
import { Findings, parseKubeconfig, type ClusterAccess } from "../../../../imports/index.ts";
import {
  deploymentRef,
  flagOf,
  ignoring,
  installationOf,
  labelSelector,
  refKey,
  sourceOfFile,
  type ClusterReader,
} from "../../../../kube/index.ts";
import type { ClusterRef, Route } from "../../../../operation/index.ts";
import { podsBehind, serviceAt } from "../../common/diagnosis.ts";
import { NAMESPACE } from "../../common/names.ts";
import { readSecretKey } from "../../common/secrets.ts";
import { API_SERVER_DEPLOYMENT, DEPLOYED_GARDEN } from "../../kube-apiserver/index.ts";
import { kubeconfigSecret, workloadName } from "../names.ts";

export const GARDENER_API_SERVER = deploymentRef(NAMESPACE, workloadName("apiserver"));

const decoded = (text: string | undefined): string | undefined => text && Buffer.from(text, "base64").toString();

/**
 * How the Gardener API server reaches its garden. A Secret must not make Groundwork run a plugin or read a file, so
 * such fields are dropped.
 */
export async function programAccess(runtime: ClusterReader): Promise<ClusterAccess | undefined> {
  const deployment = await runtime.get<V1Deployment>(GARDENER_API_SERVER);
  const source = deployment
    ? sourceOfFile(deployment, flagOf(deployment, "kubeconfig"))
    : kubeconfigSecret("apiserver");
  const text = await readSecretKey(runtime, source);
  const { cluster, user = {} } = (text && parseKubeconfig(text, [], new Findings())) || {};
  if (!cluster) return undefined;
  const { server, "certificate-authority-data": ca, "tls-server-name": name } = cluster;
  const { token, "client-certificate-data": crt, "client-key-data": key } = user;
  return {
    cluster: { server, "certificate-authority-data": ca, "tls-server-name": name },
    user: { token, "client-certificate-data": crt, "client-key-data": key },
  };
}

/** A route by port-forward, if the address is a Service with pods. */
async function forwardTo(runtime: ClusterReader, { cluster, user }: ClusterAccess): Promise<Route | undefined> {
  const service = await serviceAt(runtime, cluster.server);
  const pods = service && (await podsBehind(runtime, service));
  const url = new URL(cluster.server);
  const ca = decoded(cluster["certificate-authority-data"]);
  const { port, targetPort = port } = service?.spec?.ports?.find(({ port }) => port === Number(url.port || 443)) ?? {};
  const declared = pods?.flatMap(({ spec }) => spec?.containers ?? []).flatMap(({ ports = [] }) => ports);
  const number =
    typeof targetPort === "string" ? declared?.find(({ name }) => name === targetPort)?.containerPort : targetPort;
  if (!service || !pods || !number || !ca) return undefined;
  const credentials = { ca, crt: decoded(user["client-certificate-data"]), key: decoded(user["client-key-data"]) };
  const forward = {
    namespace: service.metadata.namespace ?? NAMESPACE,
    podSelector: labelSelector(service.spec?.selector ?? {}),
    port: number,
    serverName: cluster["tls-server-name"] ?? url.hostname,
    credentials: () => Promise.resolve(credentials),
  };
  return { forward, token: user.token };
}

/**
 * A garden that Groundwork deploys is reached as in any run. A user's garden is reached with the Gardener API server's
 * kubeconfig.
 */
export async function gardenRoute(
  runtime: ClusterReader,
  inventory: readonly ClusterRef[],
): Promise<Route | undefined> {
  if (inventory.some(({ ref }) => refKey(ref) === refKey(API_SERVER_DEPLOYMENT))) return { forward: DEPLOYED_GARDEN };
  if (inventory.length === 0) {
    const deployed = await runtime.get(API_SERVER_DEPLOYMENT).catch(ignoring(403));
    if (deployed && installationOf(deployed)) return { forward: DEPLOYED_GARDEN };
    // An API server without a kubeconfig serves its own cluster.
    if (!flagOf(await runtime.get<V1Deployment>(GARDENER_API_SERVER), "kubeconfig")) return undefined;
  } else if (inventory.every(({ cluster }) => cluster === "runtime")) return undefined;

  const access = await programAccess(runtime);
  if (!access?.cluster.server.startsWith("https://") || !(access.user.token ?? access.user["client-key-data"])) {
    throw new Error("the Gardener API server's kubeconfig is missing, or works only inside its pod");
  }
  return (await forwardTo(runtime, access)) ?? { direct: access };
}
