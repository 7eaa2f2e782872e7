import type { FieldPath, Findings } from "./findings.ts";

/** Refusals that the user has turned into warnings. */
export interface Allowances {
  unknownFields: boolean;
  unsupportedVersion: boolean;
  /** Allows going back to an earlier patch release. */
  downgrade?: boolean;
}

export interface Image {
  /** With its registry host, if any. */
  repository: string;
  tag?: string;
  /** Such as `sha256:…`. */
  digest?: string;
}

/** The component descriptor, in any of its layouts. A lookup that fails reports an error and returns undefined. */
export interface Descriptor {
  /** The image resource of that name, within the named component if one is given and present. */
  image(resource: string, within?: { component?: string; version?: string }): Image | undefined;
  /** Whether `image` would find the resource. Reports nothing. */
  hasImage(resource: string): boolean;
  /** The distinct versions of the components that hold this image resource. */
  versionsHolding(resource: string, component?: string): string[];
}

/** A field that users also spell in another way. `*` in `within` stands for any list index. */
export interface Spelling {
  within: FieldPath;
  old: string;
  current: string;
  /** The current field is a list, and the old one may hold a single entry in its place. */
  listed?: boolean;
}

/** A `fromFile` or `fromEnv` in a list, or in place of one, that gave no entry: `[]`, or a `List` with no items. */
export interface EmptySource {
  /** The path of the list, such as `["gardenContents", "objects"]`. */
  path: FieldPath;
  /** As written, such as `fromFile: projects.yaml`. */
  name: string;
  /** Where it is written. */
  file?: string;
  line?: number;
}

/** What a component is given to make its settings from. */
export interface Input<Imports> {
  /** Valid by the schema, with defaults filled in and `null` removed. */
  imports: Imports;
  descriptor: Descriptor;
  findings: Findings;
  allow: Allowances;
  emptySources: readonly EmptySource[];
  /** The private keys from `--age-identity`. */
  identities?: readonly string[];
  /** For a later part of a landscape: the values that it takes from the first part's imports. */
  provided?: unknown;
}

/** A cluster that a component works on. */
export interface ClusterRole<Imports = unknown> {
  /** For messages, such as "virtual garden". */
  label: string;
  /** Where the imports hold its Target. */
  path: FieldPath;
  /** Whether these imports use it. Default: always. */
  used?(imports: Imports): boolean;
  /** It can never be the state's cluster, of this installation or of another. */
  separate?: boolean;
  /** It may be the state's cluster, and other installations may use it too. The component itself detects a wrong cluster. */
  shared?: boolean;
  /** For the cluster named `second`: what it is. That word names its flags, such as `--garden-kubeconfig`, and its marks. */
  kind?: "garden" | "hosted";
  /** The word in the marks, for a runtime cluster that does not hold the state. The state's cluster has the word `runtime`. */
  mark?: "host";
}

/** How one component's imports are recognised, checked and turned into its settings. No network. */
export interface ImportsFormat<Imports = unknown, Settings = unknown> {
  /** Such as `cluster-proxy`. Its schemas are `schemas/<name>/imports.json` and `exports.json`. */
  name: string;
  /** The top-level key that selects this component. */
  block: string;
  /** Another key that selects it. */
  alsoBy?: string;
  /**
   * This component is selected only if no other is, because another component's imports may hold its block as a part.
   */
  yields?: boolean;
  /** It deploys no program, and so needs no descriptor. */
  withoutImages?: boolean;
  /**
   * `images` gives the published images by resource name. It is used for imports that have a version and no descriptor.
   */
  starter?: { images(version: string): Record<string, string> };
  /** Fields inside a secret field that hold no secret themselves. They are not masked. */
  publicFields?: readonly FieldPath[];
  /** Old spellings of fields, which are accepted with a warning. */
  spellings?: readonly Spelling[];
  /**
   * Makes the settings, and checks what the schema cannot. Reports faults to `findings` and goes on. The result is used
   * only if there is no error.
   */
  configure(input: Input<Imports>): Settings;
  /** The cluster that holds the component's state and Lease. Default: `runtime`, which needs no entry in `clusters`. */
  stateCluster?: string;
  /** Its other clusters, by the names that the output shows: `second`, `garden` or `seed`. */
  clusters?: Record<string, ClusterRole<Imports>>;
}
