// What a component says about one CA and its leaves: what it needs, and what exists.
import type { AuthoritySpec, LeafSpec, Pair } from "../../pki/index.ts";

/** Where a value stands in the imports. */
export type FieldPath = readonly (string | number)[];

/** A certificate that the user supplied, as clean PEM. */
export interface Given {
  crt: string;
  key?: string;
  /** "inline", or such as "Secret/garden/ca". */
  source: string;
  path: FieldPath;
  /** `managedBy`, such as "cert-manager", renews that Secret, so nothing is written back to it. */
  secret?: { keys: { crt: string }; managedBy: string | undefined };
  /** Groundwork issued it, and wrote it back to the user's Secret. */
  issuedByUs?: boolean;
}

/** A certificate as a state keeps it. */
export interface StoredCertificate {
  crt: string;
  key?: string;
  origin: "generated" | "adopted" | "supplied";
  /** The fingerprint of what the user's Secret holds until this one is written back to it. */
  replaces?: string;
}

export type StoredPair = StoredCertificate & { key: string };

export interface AuthorityRow {
  /** How reports call it, such as "API server CA". */
  name: string;
  /** Absent where the CA is always the user's. */
  spec?: AuthoritySpec;
  /** The field to blame if it cannot sign. Without one, that is a refusal. */
  path?: FieldPath;
  /** The user's own, which goes before `current`. */
  given?: Given;
  /** Where a rotation applies to a given CA at all: when we replace one whose block says `managed`. */
  replacesGiven?: "onRequest" | "whenDue";
  managed?: boolean;
  /** Bundles of CAs that far more than this component depends on. Those are never replaced. */
  infrastructure?: readonly string[];
  current?: StoredCertificate;
  /** `current` may be a former installer's, which serves without its key until a leaf is due. */
  adopts?: boolean;
  /** `current` took the place of the stored CA, and its key is gone. */
  keyLost?: boolean;
}

export interface LeafRow {
  name: string;
  spec: LeafSpec;
  /**
   * Given this, a leaf stays while it works for these names, and its successor keeps its further names: others may
   * rely on an adopted one. Otherwise it must match `spec` exactly.
   */
  mustCover?: readonly string[];
  /** No pod uses it, so it holds nothing up and is left out where the CA cannot sign. */
  exportedOnly?: boolean;
  given?: Given;
  /** Unchecked, unless there is `mustCover`. */
  current?: Partial<StoredCertificate>;
  /** Where `current` lies, if its origin does not say so. */
  source?: string;
  /** What a pod that starts now would use. */
  inUse?: Partial<Pair>;
}

/** Those who must trust the CA read it from objects that we write. */
export interface ManagedTrust {
  /** `clients`, such as an APIService, follow at once. `peers` are the pods themselves, and restart on each change. */
  by: "clients" | "peers";
  /**
   * The live bundles and the stored ones, unchecked. All count, since either may be the older, and a pod goes on
   * using what its Secret held when it started.
   */
  bundles: readonly (string | undefined)[];
  /** The CAs that every party is known to trust. */
  agreed?: string;
  /** The component widens trust ahead of the pods within a stage, so that takes no step of its own. */
  widensInPlace?: boolean;
  /**
   * A further party, which only the user can tell of a new CA. `request` is followed by that CA's fingerprint.
   * With `holdsLeaves`, that party has leaves of the former CA, and so it is that CA's end that waits.
   */
  consent?: { confirmed: string | undefined; request: string; holdsLeaves?: boolean };
}

/** The only one who must trust the CA has a list that the user keeps, and that we can at best read. */
export interface UserTrust {
  by: "user";
  /** Absent if it cannot be read. */
  listed: string | undefined;
  /** Our own CA, even while a given one goes before it. */
  generated?: string;
  /** The CA before `current`, which signs until its successor is listed. */
  previous?: Pair;
  /** What is pending meanwhile. */
  request: string;
  /** The warning if no leaf that we have would be accepted. */
  lockedOut: { path: FieldPath; message: string };
}

export type TrustRow = ManagedTrust | UserTrust;

export interface ChainTable<Id extends string = string> {
  authority: AuthorityRow;
  leaves: Partial<Record<Id, LeafRow>>;
  trust: TrustRow;
}
