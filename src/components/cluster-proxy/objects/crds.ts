import type { CrdFacts } from "../../../manifests/crds.ts";
import { CONFIGURATION_KIND, PROXY_GROUP, RESOLVER_KIND } from "../names.ts";

const object = (properties: Record<string, object>, ...required: string[]) => ({
  type: "object",
  properties,
  ...(required.length > 0 && { required }),
});
const list = (items: object) => ({ type: "array", items });
const text = { type: "string" };
const texts = list(text);
const integer = { type: "integer", format: "int32" };
const choice = (...values: string[]) => ({ ...text, enum: values });
const firstOf = (...values: string[]) => ({ ...choice(...values), default: values[0] });

const toleration = object({
  key: text,
  operator: text,
  value: text,
  effect: choice("", "NoSchedule", "PreferNoSchedule", "NoExecute"),
  tolerationSeconds: { type: "integer", format: "int64" },
});

const entrypoint = object(
  {
    type: choice("Hostname", "LoadBalancerService", "PortForward"),
    port: integer,
    hostname: object({ value: text }, "value"),
    loadBalancerService: object({ name: text, annotations: list(object({ key: text, value: text }, "key")) }),
  },
  "type",
);

const program = { image: text, replicas: integer, additionalArgs: texts };
const nodePlacement = object({
  nodeSelector: { type: "object", additionalProperties: text },
  tolerations: list(toleration),
});
const authentication = object({
  signer: object({
    type: firstOf("SelfSigned", "Provided", "CertManager"),
    selfSigned: object({ additionalSANs: texts }),
  }),
  dump: object({
    secrets: object({
      signingProxyServerSecretName: text,
      signingProxyClientSecretName: text,
      signingAgentServerSecretName: text,
    }),
  }),
});

const API = { group: PROXY_GROUP, version: "v1alpha1", scope: "Cluster", status: true } as const;

/** It has the fields that Groundwork reads, and keeps the others as they come. */
export const CONFIGURATION_CRD: CrdFacts = {
  ...API,
  kind: CONFIGURATION_KIND,
  plural: "managedproxyconfigurations",
  spec: {
    ...object(
      {
        proxyServer: object(
          { ...program, namespace: text, inClusterServiceName: text, entrypoint, nodePlacement },
          "image",
        ),
        proxyAgent: {
          ...object({ ...program, imagePullSecrets: texts }, "image"),
          "x-kubernetes-preserve-unknown-fields": true,
        },
        authentication,
        userServer: object({ additionalSANs: texts }),
      },
      "proxyServer",
      "proxyAgent",
      "authentication",
    ),
    "x-kubernetes-preserve-unknown-fields": true,
  },
};

export const RESOLVER_CRD: CrdFacts = {
  ...API,
  kind: RESOLVER_KIND,
  plural: "managedproxyserviceresolvers",
  spec: object(
    {
      managedClusterSelector: object({
        type: firstOf("ManagedClusterSet"),
        managedClusterSet: object({ name: text }, "name"),
      }),
      serviceSelector: object({
        type: firstOf("ServiceRef"),
        serviceRef: object({ namespace: text, name: text }, "namespace", "name"),
      }),
    },
    "managedClusterSelector",
    "serviceSelector",
  ),
};
