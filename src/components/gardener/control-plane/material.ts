import type { RbacV1Subject } from "@kubernetes/client-node";
import type { Role } from "./names.ts";

/** What a server presents, and what its clients trust. All PEM. */
export interface Serving {
  /** The leaf, followed by any intermediates. */
  crt: string;
  key: string;
  /** Holds two CAs during a rotation. */
  trust: string;
}

/** An exempt name with this ending matches that name with any content hash. */
export const ANY_HASH = "-<hash>";

/** Our own objects in the garden cluster, as `namespace/name`, or `name` alone where there is no namespace. */
export type Exempt = Partial<
  Record<"secrets" | "configmaps" | "serviceaccounts" | "leases" | "clusterrolebindings", readonly string[]>
>;

/** What the objects are built from, besides the settings: keys, and facts of the live clusters. */
export interface Material {
  identity: string;
  apiServer: Serving;
  /** Undefined exactly when the admission controller is disabled. */
  admissionController: Serving | undefined;
  etcd: { ca?: string; crt?: string; key?: string };
  /** The EncryptionConfiguration as YAML. */
  encryptionConfiguration: string;
  /** The key is stored either way, but the API server gets it only with an issuer: it exits on a key without one. */
  workloadIdentity: { key?: string; issuer?: string };
  /** The text of each program's kubeconfig for the virtual garden. Empty in a single cluster. */
  kubeconfigs: Partial<Record<Role, string>>;
  /**
   * The base64 `data` of each Secret that a domain's `secretRef` names, by the domain's `secretName` in the settings.
   */
  dnsCredentials: Record<string, Record<string, string>>;
  /** Undefined when the global monitoring Secret is not ours to write. The name defaults to our own. */
  globalMonitoring: { name?: string; username: string; password: string } | undefined;
  /** The Kubernetes minor version of the garden cluster. */
  gardenMinor: number;
  /**
   * The IP address of the API server's Service in the runtime cluster. It is `NOT_YET_KNOWN` in the preview of an
   * installation.
   */
  clusterIP: string;
  /** Who holds each program's rights: by default its own subject, and former ones too while old pods use them. */
  subjects: Partial<Record<Role, readonly RbacV1Subject[]>>;
  /** Whether the runtime cluster serves VerticalPodAutoscalers. */
  vpaServed: boolean;
  /** The programs whose pods must be in different zones. */
  overZones: readonly Role[];
  /**
   * The objects for which our webhooks are not called, so that a run can repair an admission controller that is down.
   */
  exempt: Exempt;
}
