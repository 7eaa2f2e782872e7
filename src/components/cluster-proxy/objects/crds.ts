import { ANY_OBJECT, listOf, objectOf, TEXT, type CrdFacts } from "../../../manifests/index.ts";
import { CONFIGURATION_KIND, PROXY_GROUP, RESOLVER_KIND } from "../names.ts";

const texts = listOf(TEXT);
const integer = { type: "integer", format: "int32" };
const choice = (...values: string[]) => ({ ...TEXT, enum: values });
const choiceWithDefault = (...values: string[]) => ({ ...choice(...values), default: values[0] });

const toleration = objectOf({
  key: TEXT,
  operator: TEXT,
  value: TEXT,
  effect: choice("", "NoSchedule", "PreferNoSchedule", "NoExecute"),
  tolerationSeconds: { type: "integer", format: "int64" },
});

const entrypoint = objectOf(
  {
    type: choice("Hostname", "LoadBalancerService", "PortForward"),
    port: integer,
    hostname: objectOf({ value: TEXT }, "value"),
    loadBalancerService: objectOf({ name: TEXT, annotations: listOf(objectOf({ key: TEXT, value: TEXT }, "key")) }),
  },
  "type",
);

const program = { image: TEXT, replicas: integer, additionalArgs: texts };
const nodePlacement = objectOf({
  nodeSelector: { type: "object", additionalProperties: TEXT },
  tolerations: listOf(toleration),
});
const authentication = objectOf({
  signer: objectOf({
    type: choiceWithDefault("SelfSigned", "Provided", "CertManager"),
    selfSigned: objectOf({ additionalSANs: texts }),
  }),
  dump: objectOf({
    secrets: objectOf({
      signingProxyServerSecretName: TEXT,
      signingProxyClientSecretName: TEXT,
      signingAgentServerSecretName: TEXT,
    }),
  }),
});

const API = { group: PROXY_GROUP, version: "v1alpha1", scope: "Cluster", status: true } as const;

/** The schema has the fields that Groundwork reads, and preserves unknown fields. */
export const CONFIGURATION_CRD: CrdFacts = {
  ...API,
  kind: CONFIGURATION_KIND,
  plural: "managedproxyconfigurations",
  spec: {
    ...objectOf(
      {
        proxyServer: objectOf(
          { ...program, namespace: TEXT, inClusterServiceName: TEXT, entrypoint, nodePlacement },
          "image",
        ),
        proxyAgent: { ...ANY_OBJECT, ...objectOf({ ...program, imagePullSecrets: texts }, "image") },
        authentication,
        userServer: objectOf({ additionalSANs: texts }),
      },
      "proxyServer",
      "proxyAgent",
      "authentication",
    ),
    ...ANY_OBJECT,
  },
};

export const RESOLVER_CRD: CrdFacts = {
  ...API,
  kind: RESOLVER_KIND,
  plural: "managedproxyserviceresolvers",
  spec: objectOf(
    {
      managedClusterSelector: objectOf({
        type: choiceWithDefault("ManagedClusterSet"),
        managedClusterSet: objectOf({ name: TEXT }, "name"),
      }),
      serviceSelector: objectOf({
        type: choiceWithDefault("ServiceRef"),
        serviceRef: objectOf({ namespace: TEXT, name: TEXT }, "namespace", "name"),
      }),
    },
    "managedClusterSelector",
    "serviceSelector",
  ),
};
