import type { RbacV1Subject } from "@kubernetes/client-node";
import type { EncryptionState } from "../../../credentials/encryption/state.ts";
import type { Role } from "../names.ts";

// These types are a stored format. Fields may be added if their absence means what it meant before.

export type Server = "apiserver" | "admission-controller";

export interface StoredCertificate {
  crt: string;
  /** Of a CA that the user supplies, only the certificate is kept. */
  key?: string;
  origin: "generated" | "adopted" | "supplied";
  /** The fingerprint of what the user's Secret holds until this one is written back to it. */
  replaces?: string;
}

export type StoredPair = StoredCertificate & { key: string };

/** A CA with what it has signed. */
export interface Chain {
  ca: StoredCertificate;
  tls: StoredPair;
  /** The controller manager's pair, which only the exports use. */
  manager?: StoredPair;
}

export interface ServerState {
  current: Chain;
  /** During a change of CA: what pods may still serve, and so must still be trusted. */
  previous?: Chain;
  /** Both CAs are trusted everywhere, and pods move to `current`. */
  switched?: boolean;
}

export interface CertificateState {
  servers: Partial<Record<Server, ServerState>>;
  rotationId?: string;
  /** A requested rotation has begun and not ended. */
  rotating?: boolean;
  /** By export key, the fingerprint last exported. */
  exported: Record<string, string>;
}

export interface WorkloadIdentityState {
  key: string;
  /** Used while the imports name none. */
  adoptedIssuer?: string;
  /** Every other key that the imports, the live Secret or `restoreFrom` has held. */
  former?: string[];
}

export interface EtcdState {
  url: string;
  /** The client pair comes from a former installer, and may exist nowhere else. */
  adopted?: boolean;
  ca?: string;
  crt?: string;
  key?: string;
}

/** What outlives `delete`. */
export interface Lasting {
  identity: string;
  topology: "single" | "virtual";
  /** Each configuration is an EncryptionConfiguration as YAML. */
  encryption: EncryptionState<string>;
  workloadIdentity: WorkloadIdentityState;
  /** Short fingerprints of the certificates and encryption configurations that we made or adopted. */
  known: string[];
  /** The version that all four programs last ran. */
  version?: string;
  /** The Gardener API has been registered, so Seeds may exist. */
  served?: boolean;
}

export interface GardenerState extends Lasting {
  /** Absent once deleted. */
  installed?: {
    admissionController: boolean;
    certificates: CertificateState;
    etcd: EtcdState;
    /** Whom the pods may be acting as. */
    subjects: Partial<Record<Role, RbacV1Subject[]>>;
    /** Ours has a password; someone else's has only its name. */
    monitoring?: { name: string; password?: string };
  };
  /** `delete` has passed its guard. */
  deleting?: boolean;
}
