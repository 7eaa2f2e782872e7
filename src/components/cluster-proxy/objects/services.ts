import type { V1Service } from "@kubernetes/client-node";
import type { Live, Manifest, ObjectMeta } from "../../../kube/objects.ts";
import type { Readiness } from "../../../kube/readiness.ts";
import type { Configuration } from "../settings/model.ts";
import { AGENT_PORT, COMPONENT_LABEL, PROXY_PORT } from "../names.ts";

export const SERVER_LABELS = { [COMPONENT_LABEL]: "proxy-server" };

function service(metadata: ObjectMeta, type: string, agentPort: number): Manifest<V1Service> {
  const ports = [
    { name: "proxy-server", protocol: "TCP", port: PROXY_PORT, targetPort: PROXY_PORT },
    { name: "agent-server", protocol: "TCP", port: agentPort, targetPort: AGENT_PORT },
  ];
  return { apiVersion: "v1", kind: "Service", metadata, spec: { type, selector: SERVER_LABELS, ports } };
}

export function innerService({ namespace, server }: Configuration): Manifest<V1Service> {
  return service({ name: server.serviceName, namespace }, "ClusterIP", AGENT_PORT);
}

/** Undefined for the other entry points. It listens on the port that agents are told to dial. */
export function loadBalancerService({ namespace, entrypoint }: Configuration): Manifest<V1Service> | undefined {
  if (entrypoint.type !== "LoadBalancerService") return undefined;
  const { name, annotations, port } = entrypoint;
  return service(
    { name, namespace, ...(Object.keys(annotations).length > 0 && { annotations }) },
    "LoadBalancer",
    port,
  );
}

/** The first IP address, and otherwise the first host name. */
export function loadBalancerAddress(live: Live<V1Service> | undefined): string | undefined {
  const ingress = live?.status?.loadBalancer?.ingress ?? [];
  return ingress.find(({ ip }) => ip)?.ip ?? ingress.find(({ hostname }) => hostname)?.hostname;
}

export function loadBalancerReadiness(live: Live): Readiness {
  if (loadBalancerAddress(live) !== undefined) return { state: "ready" };
  const remedy = "check the hub's load balancer controller, or use the entry point Hostname";
  return { state: "waiting", reason: `the load balancer has no address yet; ${remedy}` };
}

export function externalNameService(metadata: ObjectMeta, externalName: string): Manifest<V1Service> {
  return { apiVersion: "v1", kind: "Service", metadata, spec: { type: "ExternalName", externalName } };
}
