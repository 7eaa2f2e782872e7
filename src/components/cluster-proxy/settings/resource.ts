import { isDeepStrictEqual } from "node:util";
import { formatPath, parseImage, type FieldPath, type Findings } from "../../../imports/index.ts";
import { describeRef, refOf, type KubeObject, type Live, type ObjectRef } from "../../../kube/index.ts";
import type { Condition } from "../../../operation/index.ts";
import { AGENT_PORT, BLOCK, CONFIGURATION_KIND, DEFAULTS, PROXY_API } from "../names.ts";
import { checkConfiguration, type Report } from "./check.ts";
import type { Block, Configuration, Declared } from "./model.ts";

export interface ConfigurationSpec {
  proxyServer?: Partial<Pick<Declared["server"], "image" | "replicas" | "additionalArgs">> & {
    namespace?: string;
    inClusterServiceName?: string;
    nodePlacement?: Partial<Pick<Declared["server"], "nodeSelector" | "tolerations">>;
    entrypoint?: {
      type?: Declared["entrypoint"]["type"];
      port?: number;
      hostname?: { value: string };
      loadBalancerService?: { name?: string; annotations?: { key: string; value?: string }[] };
    };
  };
  proxyAgent?: Partial<Declared["agent"]>;
  authentication?: {
    signer?: { type?: string; selfSigned?: { additionalSANs?: string[] } };
    dump?: { secrets?: Partial<Record<`signing${Capitalize<keyof Block["secretNames"]>}SecretName`, string>> };
  };
  userServer?: { additionalSANs?: string[] };
}

export interface ManagedProxyConfiguration {
  spec?: ConfigurationSpec;
  status?: { conditions?: Condition[]; lastObservedGeneration?: number };
}

/** For each field of the imports, its path in the resource's spec. The first match counts. */
const SPEC_PATHS: [string, string][] = [
  ["namespace", "proxyServer.namespace"],
  ["server.serviceName", "proxyServer.inClusterServiceName"],
  ["server", "proxyServer"],
  ["agent", "proxyAgent"],
  ["entrypoint", "proxyServer.entrypoint"],
  ["additionalSANs", "authentication.signer.selfSigned.additionalSANs"],
  ["secretNames.proxyServer", "authentication.dump.secrets.signingProxyServerSecretName"],
  ["secretNames.proxyClient", "authentication.dump.secrets.signingProxyClientSecretName"],
  ["secretNames.agentServer", "authentication.dump.secrets.signingAgentServerSecretName"],
  ["userServer", "userServer"],
];

export function configurationRef(name: string): ObjectRef {
  return { apiVersion: PROXY_API, kind: CONFIGURATION_KIND, name };
}

/** The spec's values, with defaults for the fields that it omits. */
export function declaredBy({ proxyServer, proxyAgent, authentication, userServer }: ConfigurationSpec = {}): Declared {
  const { entrypoint = {}, nodePlacement } = proxyServer ?? {};
  const { type, hostname, loadBalancerService: balancer, port = AGENT_PORT } = entrypoint;
  const secrets = authentication?.dump?.secrets;
  return {
    namespace: proxyServer?.namespace || DEFAULTS.namespace,
    server: {
      image: proxyServer?.image ?? "",
      replicas: proxyServer?.replicas ?? DEFAULTS.replicas,
      serviceName: proxyServer?.inClusterServiceName || DEFAULTS.serviceName,
      additionalArgs: proxyServer?.additionalArgs ?? [],
      nodeSelector: nodePlacement?.nodeSelector ?? {},
      tolerations: nodePlacement?.tolerations ?? [],
    },
    agent: {
      image: proxyAgent?.image ?? "",
      replicas: proxyAgent?.replicas ?? DEFAULTS.replicas,
      additionalArgs: proxyAgent?.additionalArgs ?? [],
      imagePullSecrets: proxyAgent?.imagePullSecrets ?? [],
    },
    entrypoint: {
      port,
      ...(type && { type }),
      ...(hostname && { hostname: hostname.value }),
      ...(balancer && { loadBalancerService: { ...balancer, name: balancer.name || DEFAULTS.loadBalancerName } }),
    },
    additionalSANs: authentication?.signer?.selfSigned?.additionalSANs ?? [],
    secretNames: {
      proxyServer: secrets?.signingProxyServerSecretName || DEFAULTS.secretNames.proxyServer,
      proxyClient: secrets?.signingProxyClientSecretName || DEFAULTS.secretNames.proxyClient,
      agentServer: secrets?.signingAgentServerSecretName || DEFAULTS.secretNames.agentServer,
    },
    userServer: userServer && { additionalSANs: userServer.additionalSANs ?? [] },
  };
}

/** Reads an existing resource as the input. Errors name the resource's fields, not those of the imports. */
export function readConfiguration(
  live: Live<ManagedProxyConfiguration>,
  block: Block,
  findings: Findings,
): Configuration {
  const reportInResource = (field: string, message: string) =>
    findings.error([BLOCK, "fromConfiguration"], `${describeRef(refOf(live))}: spec.${field}: ${message}`);
  const report: Report = (path: FieldPath, message) => {
    const field = formatPath(path);
    const place = SPEC_PATHS.find(([ours]) => field.startsWith(ours));
    if (place) reportInResource(field.replace(...place), message);
    else findings.error([BLOCK, ...path], message);
  };

  const declared = declaredBy(live.spec);
  const signerType = live.spec?.authentication?.signer?.type ?? "SelfSigned";
  if (signerType !== "SelfSigned") {
    reportInResource("authentication.signer.type", `must be SelfSigned; a CA of your own goes into ${BLOCK}.signer`);
  }
  for (const part of block.agent ? (["server", "agent"] as const) : (["server"] as const)) {
    if (!parseImage(declared[part].image)) report([part, "image"], "must be an image reference");
  }
  return checkConfiguration(declared, block, report);
}

/** The ManagedProxyConfiguration that is equivalent to the imports. */
export function configurationObject(
  name: string,
  configuration: Configuration,
): KubeObject & { spec: ConfigurationSpec } {
  const { namespace, server, agent, entrypoint, additionalSANs, secretNames, userServer } = configuration;
  const { image, replicas, additionalArgs, nodeSelector, tolerations } = server;
  const loadBalancerService = entrypoint.type === "LoadBalancerService" && {
    name: entrypoint.name,
    annotations: Object.entries(entrypoint.annotations).map(([key, value]) => ({ key, value })),
  };
  const spec: ConfigurationSpec = {
    proxyServer: {
      image,
      replicas,
      namespace,
      inClusterServiceName: server.serviceName,
      additionalArgs,
      nodePlacement: { nodeSelector, tolerations },
      entrypoint: {
        type: entrypoint.type,
        port: entrypoint.port,
        ...(entrypoint.type === "Hostname" && { hostname: { value: entrypoint.hostname } }),
        ...(loadBalancerService && { loadBalancerService }),
      },
    },
    proxyAgent: agent,
    authentication: {
      signer: { type: "SelfSigned", selfSigned: { additionalSANs } },
      dump: {
        secrets: {
          signingProxyServerSecretName: secretNames.proxyServer,
          signingProxyClientSecretName: secretNames.proxyClient,
          signingAgentServerSecretName: secretNames.agentServer,
        },
      },
    },
    ...(userServer && { userServer }),
  };
  return { apiVersion: PROXY_API, kind: CONFIGURATION_KIND, metadata: { name }, spec };
}

/** Whether the resource already means the same as this configuration. */
export function matchesConfiguration({ spec }: ManagedProxyConfiguration, configuration: Configuration): boolean {
  return isDeepStrictEqual(declaredBy(spec), declaredBy(configurationObject("", configuration).spec));
}
