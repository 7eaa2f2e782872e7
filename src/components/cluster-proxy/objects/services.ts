import type { Live, ObjectMeta, Readiness } from "../../../kube/index.ts";
import { service, unlessEmpty, withoutUnset, type Service } from "../../../manifests/index.ts";
import { AGENT_PORT, COMPONENT_LABEL, PROXY_PORT } from "../names.ts";
import type { Configuration } from "../settings/model.ts";

export const SERVER_LABELS = { [COMPONENT_LABEL]: "proxy-server" };

function serverService(metadata: ObjectMeta, type: string, agentPort: number): Service {
  const ports = [
    { name: "proxy-server", port: PROXY_PORT, targetPort: PROXY_PORT },
    { name: "agent-server", port: agentPort, targetPort: AGENT_PORT },
  ];
  return service(metadata, { type, selector: SERVER_LABELS, ports });
}

export function innerService({ namespace, server }: Configuration): Service {
  return serverService({ name: server.serviceName, namespace }, "ClusterIP", AGENT_PORT);
}

/** Undefined for the other types of entry point. The Service listens on the port that agents connect to. */
export function loadBalancerService({ namespace, entrypoint }: Configuration): Service | undefined {
  if (entrypoint.type !== "LoadBalancerService") return undefined;
  const { name, annotations, port } = entrypoint;
  return serverService(withoutUnset({ name, namespace, annotations: unlessEmpty(annotations) }), "LoadBalancer", port);
}

/** The first IP address, and otherwise the first host name. */
export function loadBalancerAddress(live: Live<Service> | undefined): string | undefined {
  const ingress = live?.status?.loadBalancer?.ingress ?? [];
  return ingress.find(({ ip }) => ip)?.ip ?? ingress.find(({ hostname }) => hostname)?.hostname;
}

export function loadBalancerReadiness(live: Live): Readiness {
  if (loadBalancerAddress(live) !== undefined) return { state: "ready" };
  const remedy = "check the hub's load balancer controller, or use the entry point Hostname";
  return { state: "waiting", reason: `the load balancer has no address yet; ${remedy}` };
}
