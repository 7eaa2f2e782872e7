import type { VsphereSpec, VsphereStatus } from "../../../../../schemas/cloud-controller-manager/types.ts";

/** What a transformation may know besides the text. */
export interface TransformContext {
  azureCloudName?: string;
  vsphere?: { spec?: VsphereSpec; status?: VsphereStatus };
  serviceNetwork: readonly string[];
  featureGates: ReadonlySet<string>;
  warn(message: string, line?: number): void;
}

/** Turns the user's cloud config into the one that the provider reads, or throws a `CloudConfigError`. */
export type Transformation = (text: string, context: TransformContext) => string | Promise<string>;

/** A fault in a cloud config. Any part of one may be a password, so the message quotes none. */
export class CloudConfigError extends Error {
  override readonly name = "CloudConfigError";
  readonly line: number | undefined;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}
