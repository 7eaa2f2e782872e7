import type { V1Toleration } from "@kubernetes/client-node";
import type { ObjectMeta } from "../../../kube/index.ts";
import { NAME } from "../names.ts";
import type { Block, Images } from "../settings.ts";

type AsImported = Omit<
  Block,
  "platform" | "releaseImage" | "apiServerURL" | "pki" | "additionalTrustBundle" | "disabledCapabilities" | "scheduling"
>;

/** The inputs of the operator's objects: the HostedControlPlane's values, overridden by the imports. */
export interface HostedClusterConfigOperatorParams extends AsImported {
  namespace: string;
  /** Empty without a HostedControlPlane. */
  owner: Pick<ObjectMeta, "ownerReferences">;
  images: Images;
  releaseImage: string;
  controlPlaneReleaseImage: string;
  platform: string;
  externalInfra: boolean;
  apiServerURL: string;
  clusterID: string;
  disabledCapabilities: readonly string[];
  replicas: number;
  /** Empty for none. */
  priorityClass: string;
  labels: Record<string, string>;
  nodeSelector: Record<string, string>;
  tolerations: V1Toleration[];
  /** By container. */
  requestOverrides: Record<string, Record<string, string>>;
}

/** Metadata for an object in the control plane's namespace, which is garbage-collected with the HostedControlPlane. */
export function ownedMetadata(
  { namespace, owner }: Pick<HostedClusterConfigOperatorParams, "namespace" | "owner">,
  name: string = NAME,
): ObjectMeta {
  return { name, namespace, ...owner };
}
