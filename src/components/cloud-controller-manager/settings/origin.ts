import type { V1ConfigMap } from "@kubernetes/client-node";
import type { FieldPath, Findings } from "../../../imports/index.ts";
import { describeRef, type ObjectRef } from "../../../kube/index.ts";
import type { ProxySettings } from "../../../manifests/index.ts";
import { BLOCK } from "../names.ts";

/** Where an input came from: a field of the imports, or the object that was read because that field is absent. */
export interface Origin {
  path: FieldPath;
  source?: string;
}

export interface CloudConfigSource {
  origin: Origin;
  /** Undefined if the ConfigMap that the Infrastructure names does not exist. */
  content: Pick<V1ConfigMap, "data" | "binaryData" | "immutable"> | undefined;
  /** The key that holds the config if the ConfigMap has no key `cloud.conf`. */
  key?: string;
}

export interface Proxy extends ProxySettings {
  trustedCA?: { text: string | undefined; origin: Origin };
}

export function imported(...path: FieldPath): Origin {
  return { path: [BLOCK, ...path] };
}

export function readFrom(ref: ObjectRef, ...path: FieldPath): Origin {
  return { ...imported(...path), source: describeRef(ref) };
}

export function report(findings: Findings, severity: "error" | "warn", { path, source }: Origin, text: string): void {
  findings[severity](path, source ? `${source}: ${text}` : text);
}
