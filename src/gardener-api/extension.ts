// gardener-operator's `Extension`. The contents make its registration, and the part `admission` its admission component.
import type { V1LabelSelector } from "@kubernetes/client-node";
import { groupOf, type KubeObject } from "../kube/index.ts";
import type { NamedReference } from "./value-templates.ts";

export const OPERATOR_GROUP = "operator.gardener.cloud";

export interface ExtensionResource {
  kind: string;
  type: string;
  primary?: boolean;
  autoEnable?: string[];
  clusterCompatibility?: string[];
  reconcileTimeout?: string;
  lifecycle?: object;
  continuousEndpointUpdate?: boolean;
}

export interface OciRepository {
  ref?: string;
  repository?: string;
  tag?: string;
  digest?: string;
  pullSecretRef?: { name: string };
  caBundleSecretRef?: { name: string };
}

export interface Helm {
  ociRepository?: OciRepository;
  rawChart?: string;
}

export interface ExtensionSpec {
  resources?: ExtensionResource[];
  deployment?: {
    resources?: NamedReference[];
    admission?: { runtimeCluster?: { helm?: Helm }; virtualCluster?: { helm?: Helm }; values?: object };
    extension?: {
      helm?: Helm;
      values?: object;
      injectGardenKubeconfig?: boolean;
      policy?: string;
      seedSelector?: V1LabelSelector;
    };
  };
}

export interface Extension extends KubeObject {
  spec?: ExtensionSpec;
}

export function isExtension({ apiVersion, kind }: Pick<KubeObject, "apiVersion" | "kind">): boolean {
  return kind === "Extension" && groupOf(apiVersion) === OPERATOR_GROUP;
}

/** The chart's whole reference. Undefined unless it has either `ref` alone, or `repository` with a tag or digest. */
export function referenceOf({ ref, repository, tag, digest }: OciRepository): string | undefined {
  if (ref !== undefined) return ref && !repository && !tag && !digest ? ref : undefined;
  if (!repository || !(tag || digest)) return undefined;
  return repository + (tag ? `:${tag}` : "") + (digest ? `@${digest}` : "");
}

export const INCOMPLETE_REFERENCE = "needs either ref alone, or repository with a tag or digest";
/** The keys of the Secrets that `pullSecretRef` and `caBundleSecretRef` name. */
export const REGISTRY_KEYS = { pullSecretRef: ".dockerconfigjson", caBundleSecretRef: "bundle.crt" };
