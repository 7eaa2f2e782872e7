import type { RbacV1Subject } from "@kubernetes/client-node";
import type {
  ChainRotation,
  EncryptionState,
  SigningKeys,
  StoredCertificate,
  StoredChain,
  StoredPair,
} from "../../../credentials/index.ts";
import type { Role } from "./names.ts";

// These types are a stored format. Fields may be added if their absence means what it meant before.

export type Server = "apiserver" | "admission-controller";

/** A CA with what it has signed. */
export interface Chain {
  ca: StoredCertificate;
  tls: StoredPair;
  /** The controller manager's pair, which only the exports use. */
  manager?: StoredPair;
}

export interface CertificateState extends ChainRotation {
  servers: Partial<Record<Server, StoredChain<Chain>>>;
  /** By export key, the fingerprint last exported. */
  exported: Record<string, string>;
}

export interface WorkloadIdentityState extends SigningKeys {
  /** Used while the imports name none. */
  adoptedIssuer?: string;
}

export interface EtcdConnection {
  url: string;
  /** The client pair comes from a former installer, and may exist nowhere else. */
  adopted?: boolean;
  ca?: string;
  crt?: string;
  key?: string;
}

/** The part of the state that `delete` keeps. */
export interface LastingState {
  identity: string;
  topology: "single" | "virtual";
  /** Each configuration is an EncryptionConfiguration as YAML. */
  encryption: EncryptionState<string>;
  workloadIdentity: WorkloadIdentityState;
  /** Short fingerprints of the certificates and encryption configurations that we made or adopted. */
  known: string[];
  /** The version that all programs last ran. */
  version?: string;
  /** The Gardener API has been registered, so Seeds may exist. */
  served?: boolean;
}

export interface ControlPlaneState extends LastingState {
  /** Absent once deleted. */
  installed?: {
    admissionController: boolean;
    certificates: CertificateState;
    etcd: EtcdConnection;
    /** The users and ServiceAccounts that running pods may still use. */
    subjects: Partial<Record<Role, RbacV1Subject[]>>;
    /** The global monitoring Secret. It has a password here only if Groundwork made it. */
    monitoring?: { name: string; password?: string };
  };
  /** `delete` has passed its guard. */
  deleting?: boolean;
}
