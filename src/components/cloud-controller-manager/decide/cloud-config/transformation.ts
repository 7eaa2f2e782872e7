import type { VsphereSpec, VsphereStatus } from "../../../../../schemas/cloud-controller-manager/types.ts";
import { parseIni, parseJsonObject, type Warn } from "../../../../imports/index.ts";

/** What a transformation may know besides the text. */
export interface TransformContext {
  azureCloudName?: string;
  vsphere?: { spec?: VsphereSpec; status?: VsphereStatus };
  serviceNetwork: readonly string[];
  featureGates: ReadonlySet<string>;
  warn: Warn;
}

/**
 * Turns the user's cloud config into the one that the provider reads, or throws a `DocumentError`.
 * Any part of a config may be a password, so no message quotes one.
 */
export type Transformation = (text: string, context: TransformContext) => string | Promise<string>;

/** Gives the text back as it is, once its syntax is known not to stop the provider. */
export function checkedIni(text: string): string {
  parseIni(text);
  return text;
}

/** The same for a provider that reads JSON. */
export async function checkedJson(text: string): Promise<string> {
  if (text.trim() !== "") await parseJsonObject(text);
  return text;
}
