import type { V1Secret } from "@kubernetes/client-node";
import { storedPair } from "../../../credentials/index.ts";
import { secretRef, secretText, type ClusterReader } from "../../../kube/index.ts";
import type { DeployedCluster } from "../../../operation/index.ts";
import { DAY_MS, issueLeaf } from "../../../pki/index.ts";
import { SIGNER_STEM } from "../common/chains.ts";
import { componentSelector, NAMESPACE } from "../common/names.ts";
import { API_SERVER_HOST, CONTROLLER_MANAGER, SECURE_PORT, SERVER_TRUST } from "./names.ts";

const OWN_CERTIFICATE = {
  commonName: "groundwork",
  organizations: ["system:masters"],
  usages: ["clientAuth"],
  validityMs: DAY_MS,
} as const;

/**
 * Makes a client certificate for this run, which is kept only in memory. Every kube-apiserver trusts the CA with which
 * the controller manager signs, even during a rotation.
 */
async function credentials(runtime: ClusterReader, now: Date): ReturnType<DeployedCluster["credentials"]> {
  const read = (name: string) => runtime.get<V1Secret>(secretRef(NAMESPACE, name));
  const [trust, manager] = await Promise.all([read(SERVER_TRUST), read(CONTROLLER_MANAGER)]);
  const ca = secretText(trust, "ca.crt");
  const { crt, key } = storedPair(manager, SIGNER_STEM);
  if (!ca || !crt || !key) throw new Error(`the Secret ${ca ? CONTROLLER_MANAGER : SERVER_TRUST} is missing`);
  return { ca, ...(await issueLeaf(OWN_CERTIFICATE, { crt, key }, now)) };
}

/** How Groundwork itself connects to the garden that it deploys. */
export const DEPLOYED_GARDEN: DeployedCluster = {
  namespace: NAMESPACE,
  podSelector: componentSelector("kube-apiserver"),
  port: SECURE_PORT,
  serverName: API_SERVER_HOST,
  credentials,
};
