import { isIP } from "node:net";
import { issueOptions } from "../../../imports/index.ts";
import { secretRef, type ObjectRef } from "../../../kube/index.ts";
import type { ClusterName } from "../../../operation/index.ts";
import { DAY_MS, type LeafSpec } from "../../../pki/index.ts";
import { AGENT_CLIENT_SECRET, PROXY_SUBJECT, USER_SERVER_SECRET } from "../names.ts";
import type { Block, Configuration } from "./model.ts";

const VALIDITY_MS = 180 * DAY_MS;
const LOOPBACK = ["127.0.0.1", "localhost"];
const USER_SERVER = "cluster-proxy-addon-user";

export type LeafId = keyof Block["secretNames"] | "userServer" | "agentClient";

export interface Leaf {
  id: LeafId;
  /** The certificate's name in reports. */
  name: string;
  cluster: ClusterName;
  ref: ObjectRef;
  spec: LeafSpec;
}

export function leafOptions({ signer }: Block): Pick<LeafSpec, "validityMs" | "keyAlgorithm"> {
  return issueOptions(signer, VALIDITY_MS);
}

/** Every certificate that the signer signs. `address` is the address that agents connect to, if it is known. */
export function leavesOf(configuration: Configuration, block: Block, address?: string): Leaf[] {
  const { namespace, server, additionalSANs, secretNames, userServer } = configuration;
  const options = leafOptions(block);
  const onHub = (id: LeafId, secret: string, usage: "serverAuth" | "clientAuth", names: string[]): Leaf => {
    // Open Cluster Management also lists each IP address among the DNS names. Doing the same lets us keep its
    // certificates.
    const dnsNames = [...new Set([...LOOPBACK, ...names])].sort();
    const ipAddresses = dnsNames.filter((name) => isIP(name));
    const spec = { ...options, commonName: dnsNames[0] ?? "", usages: [usage], dnsNames, ipAddresses };
    return { id, name: `${secret} certificate`, cluster: "runtime", ref: secretRef(namespace, secret), spec };
  };

  const service = `${server.serviceName}.${namespace}`;
  const names = [...additionalSANs, service, `${service}.svc`, ...(address === undefined ? [] : [address])];
  const leaves = [
    onHub("proxyServer", secretNames.proxyServer, "serverAuth", names),
    onHub("agentServer", secretNames.agentServer, "serverAuth", names),
    onHub("proxyClient", secretNames.proxyClient, "clientAuth", names),
  ];
  if (userServer) {
    const inCluster = ["", ".svc", `.svc.${block.clusterDomain}`].map(
      (suffix) => `${USER_SERVER}.${namespace}${suffix}`,
    );
    const all = [USER_SERVER, ...inCluster, ...userServer.additionalSANs];
    leaves.push(onHub("userServer", USER_SERVER_SECRET, "serverAuth", all));
  }
  if (block.agent) {
    leaves.push({
      id: "agentClient",
      name: "agent certificate",
      cluster: "second",
      ref: secretRef(block.agent.namespace, AGENT_CLIENT_SECRET),
      spec: {
        ...options,
        commonName: `${PROXY_SUBJECT}:proxy-agent`,
        organizations: [PROXY_SUBJECT],
        usages: ["clientAuth"],
      },
    });
  }
  return leaves;
}
