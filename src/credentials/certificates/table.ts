// How a component describes one CA and its leaves to the planner: what it needs, and what exists.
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
  /** If `managedBy` is set, such as to "cert-manager", that program renews the Secret, and we never write to it. */
  secret?: { keys: { crt: string }; managedBy: string | undefined };
  /** Groundwork issued it, and wrote it back to the user's Secret. */
  issuedByUs?: boolean;
}

/** A certificate as a state keeps it. */
export interface StoredCertificate {
  crt: string;
  key?: string;
  origin: "generated" | "adopted" | "supplied";
  /**
   * We issued this certificate for the user's Secret, and have yet to write it there. This is the fingerprint of the
   * certificate that it replaces.
   */
  replaces?: string;
}

export type StoredPair = StoredCertificate & { key: string };

export interface AuthorityRow {
  /** The name in reports, such as "API server CA". */
  name: string;
  /** Absent where the CA is always the user's. */
  spec?: AuthoritySpec;
  /** The field that the error names if the CA cannot sign. Without a field, the run is refused instead. */
  path?: FieldPath;
  /** The user's own CA. It takes precedence over `current`. */
  given?: Given;
  /** When we replace a user's CA whose block sets `managed`. Absent if rotations never apply to the user's CA. */
  replacesGiven?: "onRequest" | "whenDue";
  managed?: boolean;
  /** Bundles of CAs that more than this component depends on, such as a cluster's CA. We never replace those CAs. */
  infrastructure?: readonly string[];
  current?: StoredCertificate;
  /**
   * `current` may come from a former installer, without its key. Such a CA stays in use until a leaf is due for
   * renewal.
   */
  adopts?: boolean;
  /** `current` is newer than the CA in the state, and its key is lost. */
  keyLost?: boolean;
}

export interface LeafRow {
  name: string;
  spec: LeafSpec;
  /**
   * If this is set, an existing leaf stays as long as it covers these names, and its replacement keeps its other names
   * too: others may rely on the names of an adopted leaf. Otherwise the leaf must match `spec` exactly.
   */
  mustCover?: readonly string[];
  /** No pod uses this leaf. It never delays a rotation, and is left out if the CA cannot sign. */
  exportedOnly?: boolean;
  given?: Given;
  /** The existing leaf, which may be damaged. With `mustCover`, the caller must have checked that it can be parsed. */
  current?: Partial<StoredCertificate>;
  /** Where `current` is kept, for reports. Default: its `origin`. */
  source?: string;
  /** What a pod that starts now would use. */
  inUse?: Partial<Pair>;
}

/** Trust that we manage: everyone who must trust the CA reads it from objects that we write. */
export interface ManagedTrust {
  /**
   * `clients`, such as an APIService, use a new bundle at once. `peers` are the pods themselves, which restart on each
   * change.
   */
  by: "clients" | "peers";
  /**
   * The live bundles and the stored ones, unchecked. All of them count: either kind may be out of date, and a pod keeps
   * using what its Secret held when it started.
   */
  bundles: readonly (string | undefined)[];
  /** The CAs that every party is known to trust. */
  agreed?: string;
  /**
   * The component itself adds the new CA to the bundles before it updates the pods, so the step `widen` is not needed.
   */
  widensInPlace?: boolean;
  /**
   * Set if there is another party that only the user can give the new CA to. The run then waits for the user's
   * confirmation, and asks for it with `request` and the CA's fingerprint. With `holdsLeaves`, that party has leaves of
   * the former CA, so it is the removal of the former CA that waits.
   */
  consent?: { confirmed: string | undefined; request: string; holdsLeaves?: boolean };
}

/** Trust that the user manages: the user keeps the list of trusted CAs, and we can at most read that list. */
export interface UserTrust {
  by: "user";
  /** The user's list of trusted CAs. Absent if it cannot be read. */
  listed: string | undefined;
  /** The CA that we generated, even while a CA from the user takes precedence. */
  generated?: string;
  /** The CA before `current`. It signs until the user lists `current`. */
  previous?: Pair;
  /** The entry for `pending` until the user lists the new CA. */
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
