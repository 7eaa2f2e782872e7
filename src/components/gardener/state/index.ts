import type { RbacV1Subject } from "@kubernetes/client-node";
import type {
  ChainRotation,
  EncryptionState,
  SigningKeys,
  StoredCertificate,
  StoredChain,
  StoredPair,
} from "../../../credentials/index.ts";
import type { Role } from "../names.ts";
import type { GardenState } from "../virtual-garden/state.ts";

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
  /** Of an etcd or a virtual garden that Groundwork deploys. */
  virtualGarden?: GardenState;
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
