import type { V1Toleration } from "@kubernetes/client-node";
import type { Condition } from "../../../operation/index.ts";

export interface KubevirtCredentials {
  infraKubeConfigSecret?: { name: string; key: string };
  infraNamespace?: string;
}

/** The fields of a HostedControlPlane that shape the operator. */
export interface HostedControlPlane {
  spec?: {
    releaseImage?: string;
    controlPlaneReleaseImage?: string;
    clusterID?: string;
    pausedUntil?: string;
    platform?: { type?: string; kubevirt?: { credentials?: KubevirtCredentials } };
    capabilities?: { disabled?: string[] };
    labels?: Record<string, string>;
    nodeSelector?: Record<string, string>;
    tolerations?: V1Toleration[];
  };
}

export interface ControlPlaneComponent {
  status?: {
    conditions?: Condition[];
    resources?: { group: string; kind: string; name: string }[];
    version?: string;
    observedGeneration?: number;
  };
}

/** Whether the virtual machines run in another cluster than the control plane. The platform type does not matter. */
export function isExternalInfraKv({ spec }: HostedControlPlane): boolean {
  const credentials = spec?.platform?.kubevirt?.credentials;
  return Boolean(credentials?.infraKubeConfigSecret && credentials.infraNamespace);
}

/** Whether the control-plane operator is paused: `pausedUntil` is `true` or a time in the future. */
export function isPaused({ spec }: HostedControlPlane, now: Date): boolean {
  const until = spec?.pausedUntil ?? "";
  return until === "true" || Date.parse(until) > now.getTime();
}
