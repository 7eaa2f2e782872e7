import type { V1Service, V1ServiceSpec } from "@kubernetes/client-node";
import type { Manifest, ObjectMeta } from "../kube/objects.ts";
import { withoutUnset } from "./optional.ts";

export type Service = Manifest<V1Service>;

/** Unless `spec` says otherwise, its type is ClusterIP and its ports are TCP. */
export function service(metadata: ObjectMeta, spec: V1ServiceSpec): Service {
  const ports = spec.ports?.map((port) => ({ protocol: "TCP", ...port }));
  return { apiVersion: "v1", kind: "Service", metadata, spec: withoutUnset({ type: "ClusterIP", ...spec, ports }) };
}
