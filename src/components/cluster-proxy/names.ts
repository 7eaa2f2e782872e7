export const NAME = "cluster-proxy";
export const BLOCK = "clusterProxy";

export const PROXY_GROUP = "proxy.open-cluster-management.io";
export const PROXY_API = `${PROXY_GROUP}/v1alpha1`;
export const CONFIGURATION_KIND = "ManagedProxyConfiguration";
export const RESOLVER_KIND = "ManagedProxyServiceResolver";
export const RESOLVER = { apiVersion: PROXY_API, kind: RESOLVER_KIND };

export const COMPONENT_LABEL = `${PROXY_GROUP}/component-name`;
export const SERVICE_ACCOUNT = "cluster-proxy";
/** The signer's common name, and the group of every agent. */
export const PROXY_SUBJECT = "open-cluster-management:cluster-proxy";

export const STATE_SECRET = `groundwork-${NAME}`;
export const SERVER_CA_SECRET = "proxy-server-ca";
export const USER_SERVER_SECRET = "cluster-proxy-user-serving-cert";
export const AGENT_CA_SECRET = "cluster-proxy-ca";
export const AGENT_CLIENT_SECRET = "cluster-proxy-open-cluster-management.io-proxy-agent-signer-client-cert";

/** Where the server listens for clients on the hub, and for agents. */
export const PROXY_PORT = 8090;
export const AGENT_PORT = 8091;

/** The defaults for fields that a ManagedProxyConfiguration omits. The imports schema has the same defaults. */
export const DEFAULTS = {
  namespace: "open-cluster-management-cluster-proxy",
  replicas: 3,
  serviceName: "proxy-entrypoint",
  loadBalancerName: "proxy-agent-entrypoint",
  secretNames: { proxyServer: "proxy-server", proxyClient: "proxy-client", agentServer: "agent-server" },
} as const;
