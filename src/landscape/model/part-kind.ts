import type { Mapping } from "../../imports/document/tree.ts";
import type { FieldPath, Finding } from "../../imports/findings.ts";
import type { InputSource } from "../../imports/load.ts";
import type { ClusterReader } from "../../kube/reader.ts";
import type { Component } from "../../operation/model/component.ts";
import type { PartDiagnosis } from "../../operation/model/diagnosis.ts";
import type { InstalledPart } from "../../operation/model/later-parts.ts";
import type { Part } from "../../operation/parts/list.ts";
import type { RunInput } from "../../operation/session/session.ts";
import type { ControlPlaneOutputs } from "./outputs.ts";

/** The imports of one part, cut out of a landscape's imports. */
export interface PartImports {
  tree: Mapping;
  /** Where the landscape's imports hold a field of this part. */
  pathOf(path: FieldPath): FieldPath;
}

/** One row of the table of parts: a component that runs after the control plane, and works on its garden. */
export interface PartKind {
  /** It must call the garden `garden`. Its `stateCluster` says where each part keeps its state. */
  component: Component;
  /** The top-level key of a landscape's imports that asks for such parts. The control plane never sees that key. */
  key: string;
  /** The imports of each part of this kind. `refuse` reports a field that has the wrong shape. */
  cut(landscape: Mapping, refuse: (path: FieldPath, message: string) => void): PartImports[];
  /** What a part gets from the control plane, apart from the garden itself. */
  inputs?(imports: PartImports, controlPlane: ControlPlaneOutputs): Pick<InputSource, "clusters" | "provided">;
  /** The part's name, as `--only` takes it. */
  nameOf(input: RunInput): string;
  /** The same name from unchecked imports, if they give it. */
  nameIn(imports: PartImports): string | undefined;
  /** Checks that need all parts of this kind. A part whose own imports have an error, or that is not loaded, is undefined. */
  check?(inputs: readonly (RunInput | undefined)[], controlPlane: ControlPlaneOutputs): Finding[];
  /** The parts of this kind that are installed, whatever the imports list. It leaves out what it may not read. */
  installedIn(garden: ClusterReader): Promise<InstalledPart[]>;
  /** What `diagnose` checks for these parts, after the links of the control plane. It runs with or without imports. */
  diagnosis?: PartDiagnosis;
  /** Each run notes on its Lease whether it came from a file of its own. `installedIn` reads that note. */
  notesStandalone?: boolean;
  /** Another kind reads the same imports, and gives the warnings about them. */
  sharesImports?: boolean;
  /** How the part differs from others in a run. */
  traitsOf?(input: RunInput): Pick<Part, "dormant" | "addsAdmission">;
}

/** The mapping with only some of its keys. */
export function withKeys(tree: Mapping, keep: (key: string) => boolean): Mapping {
  return { ...tree, fields: new Map([...tree.fields].filter(([key]) => keep(key))) };
}
