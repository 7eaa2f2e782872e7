import { tlsFlags } from "../../../imports/index.ts";
import { digestOf, type KubeObject } from "../../../kube/index.ts";
import { boundRole, groupSubject, mount, rule, serviceAccount, type Secret } from "../../../manifests/index.ts";
import { PROXY_GROUP, PROXY_SUBJECT, SERVICE_ACCOUNT } from "../names.ts";
import type { Block, Configuration } from "../settings/model.ts";
import type { ServerTls } from "../settings/tls.ts";
import { SERVER_LABELS, innerService } from "./services.ts";
import { programDeployment } from "./workload.ts";

const GENERATION = `${PROXY_GROUP}/configuration-generation`;

export interface ServerInput {
  block: Block;
  configuration: Configuration;
  tls: ServerTls;
  /** The generation of the ManagedProxyConfiguration, if there is one. */
  generation: number | undefined;
  secrets: Record<"ca" | "proxyServer" | "agentServer", Secret>;
}

/** What the server's pods and their users need, besides certificates. */
export function serverSupport({ configuration, generation }: ServerInput): KubeObject[] {
  const { namespace } = configuration;
  const portForward = boundRole(
    { name: "cluster-proxy-addon-agent:portforward", namespace },
    [rule("", ["pods", "pods/portforward"], ["*"])],
    [groupSubject(PROXY_SUBJECT)],
  );
  const objects = [serviceAccount({ name: SERVICE_ACCOUNT, namespace }), innerService(configuration), ...portForward];
  return objects.map((object) => withUpstreamAnnotations(object, generation));
}

export function serverDeployment({ block, configuration, tls, generation, secrets }: ServerInput): KubeObject {
  const { namespace, server } = configuration;
  const deployment = programDeployment(block, {
    name: "proxy-server",
    metadata: {
      name: block.name,
      namespace,
      ...(generation !== undefined && { labels: { [GENERATION]: String(generation) } }),
      annotations: { [`${PROXY_GROUP}/tls-config-hash`]: digestOf(tlsFlags(tls)) },
    },
    matchLabels: SERVER_LABELS,
    args: [
      `--server-count=${server.replicas}`,
      "--proxy-strategies=destHost",
      "--server-ca-cert=/etc/server-ca-pki/ca.crt",
      "--server-cert=/etc/server-pki/tls.crt",
      "--server-key=/etc/server-pki/tls.key",
      "--cluster-ca-cert=/etc/server-ca-pki/ca.crt",
      "--cluster-cert=/etc/agent-pki/tls.crt",
      "--cluster-key=/etc/agent-pki/tls.key",
      ...server.additionalArgs,
      ...tls.flags,
    ],
    mounts: [
      mount(secrets.ca, "/etc/server-ca-pki/", { volume: "proxy-server-ca-certs" }),
      mount(secrets.proxyServer, "/etc/server-pki/", { volume: "proxy-server-certs" }),
      mount(secrets.agentServer, "/etc/agent-pki/", { volume: "proxy-agent-certs" }),
    ],
    pods: { ...server, imagePullSecrets: block.server.imagePullSecrets },
    // An agent stops dialling once it holds `--server-count` connections, so it would never find a surge pod.
    strategy: { type: "Recreate" },
  });
  return withUpstreamAnnotations(deployment, generation);
}

/** Adds Open Cluster Management's annotations. They are for other programs: Groundwork itself compares the content. */
function withUpstreamAnnotations(object: KubeObject, generation: number | undefined): KubeObject {
  const annotations = {
    ...object.metadata.annotations,
    ...(generation !== undefined && { [GENERATION]: String(generation) }),
    [`${PROXY_GROUP}/rendered-hash`]: digestOf({ ...object, metadata: undefined }),
  };
  return { ...object, metadata: { ...object.metadata, annotations } };
}
