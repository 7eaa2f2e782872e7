import type { VsphereSpec, VsphereStatus } from "../../../../schemas/cloud-controller-manager/types.ts";
import { parseIni, parseJsonObject, type Warn } from "../../../imports/index.ts";

/** The inputs of a transformation, besides the config's text. */
export interface TransformContext {
  azureCloudName?: string;
  vsphere?: { spec?: VsphereSpec; status?: VsphereStatus };
  serviceNetwork: readonly string[];
  featureGates: ReadonlySet<string>;
  warn: Warn;
}

/**
 * Turns the user's cloud config into the config that the provider reads, or throws a `DocumentError`. Any part of a
 * config may be a password, so no message may quote the config.
 */
export type Transformation = (text: string, context: TransformContext) => string | Promise<string>;

/** Checks the INI syntax, and returns the text unchanged. */
export function checkedIni(text: string): string {
  parseIni(text);
  return text;
}

/** Checks the JSON syntax, and returns the text unchanged. */
export async function checkedJson(text: string): Promise<string> {
  if (text.trim() !== "") await parseJsonObject(text);
  return text;
}
