import type { V1Secret } from "@kubernetes/client-node";
import type { KubeObject, Manifest } from "../../../kube/objects.ts";
import { proxyEnv } from "../../../manifests/proxy-env.ts";
import type { Block, Configuration } from "../settings/model.ts";
import { COMPONENT_LABEL } from "../names.ts";
import { externalNameService } from "./services.ts";
import { workloadDeployment } from "./workload.ts";

const AGENT_LABELS = { "open-cluster-management.io/addon": "cluster-proxy", [COMPONENT_LABEL]: "proxy-agent" };

/** A name that clients dial, and the Service behind it in the managed cluster. */
export interface Route {
  hostName: string;
  namespace: string;
  service: string;
}

export interface AgentInput {
  block: Block;
  agent: NonNullable<Block["agent"]>;
  configuration: Configuration;
  address: string;
  routes: readonly Route[];
  secrets: Record<"ca" | "client", Manifest<V1Secret>>;
}

/** The agent resolves the dialled name in its own namespace, where these Services redirect it. */
export function agentServices({ agent, routes }: AgentInput): KubeObject[] {
  const apiServer = { hostName: agent.clusterName, namespace: "default", service: "kubernetes" };
  return [...(agent.kubeApiProxy ? [apiServer] : []), ...routes].map(({ hostName, namespace, service }) =>
    externalNameService({ name: hostName, namespace: agent.namespace }, `${service}.${namespace}.svc.cluster.local`),
  );
}

export function agentDeployment({ block, agent, configuration, address, routes, secrets }: AgentInput): KubeObject {
  const { clusterName, namespace } = agent;
  const { image, replicas, additionalArgs, imagePullSecrets } = configuration.agent;
  const hosts = [
    ...(agent.kubeApiProxy ? [clusterName, `${clusterName}.${namespace}`] : []),
    ...routes.map(({ hostName }) => hostName),
  ];
  return workloadDeployment(
    {
      metadata: { name: "cluster-proxy-proxy-agent", namespace, labels: AGENT_LABELS },
      labels: AGENT_LABELS,
      program: "proxy-agent",
      image,
      replicas,
      args: [
        `--proxy-server-host=${address}`,
        `--proxy-server-port=${configuration.entrypoint.port}`,
        `--agent-identifiers=${hosts.map((host) => `host=${host}`).join("&")}`,
        "--ca-cert=/etc/ca/ca.crt",
        "--agent-cert=/etc/tls/tls.crt",
        "--agent-key=/etc/tls/tls.key",
        ...additionalArgs,
      ],
      env: proxyEnv(agent.proxy),
      mounts: [
        { volume: "ca", path: "/etc/ca", secret: secrets.ca },
        { volume: "hub", path: "/etc/tls", secret: secrets.client },
      ],
      pods: { ...agent, imagePullSecrets },
    },
    block,
  );
}
