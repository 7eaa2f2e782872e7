import { mount, proxyEnv, service, when } from "../../../manifests/index.ts";
import type { Deployment, Secret, Service } from "../../../manifests/index.ts";
import type { Block, Configuration } from "../settings/model.ts";
import { COMPONENT_LABEL } from "../names.ts";
import { programDeployment } from "./workload.ts";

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
  secrets: Record<"ca" | "client", Secret>;
}

/** The agent resolves the dialled name in its own namespace, where these Services redirect it. */
export function agentServices({ agent, routes }: AgentInput): Service[] {
  const apiServer = { hostName: agent.clusterName, namespace: "default", service: "kubernetes" };
  return [...when(agent.kubeApiProxy, apiServer), ...routes].map((route) => {
    const externalName = `${route.service}.${route.namespace}.svc.${agent.clusterDomain}`;
    return service({ name: route.hostName, namespace: agent.namespace }, { type: "ExternalName", externalName });
  });
}

export function agentDeployment({ block, agent, configuration, address, routes, secrets }: AgentInput): Deployment {
  const { clusterName, namespace } = agent;
  const hosts = [
    ...when(agent.kubeApiProxy, clusterName, `${clusterName}.${namespace}`),
    ...routes.map(({ hostName }) => hostName),
  ];
  return programDeployment(block, {
    name: "proxy-agent",
    metadata: { name: "cluster-proxy-proxy-agent", namespace, labels: AGENT_LABELS },
    matchLabels: AGENT_LABELS,
    args: [
      `--proxy-server-host=${address}`,
      `--proxy-server-port=${configuration.entrypoint.port}`,
      `--agent-identifiers=${hosts.map((host) => `host=${host}`).join("&")}`,
      "--ca-cert=/etc/ca/ca.crt",
      "--agent-cert=/etc/tls/tls.crt",
      "--agent-key=/etc/tls/tls.key",
      ...configuration.agent.additionalArgs,
    ],
    env: proxyEnv(agent.proxy),
    mounts: [mount(secrets.ca, "/etc/ca", { volume: "ca" }), mount(secrets.client, "/etc/tls", { volume: "hub" })],
    pods: { ...agent, ...configuration.agent },
  });
}
