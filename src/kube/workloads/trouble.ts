import type { V1Pod, V1ReplicaSet } from "@kubernetes/client-node";
import type { Live, ObjectRef } from "../objects.ts";
import type { KubeEvent } from "./events.ts";
import type { Workload } from "./pods.ts";

/** What a cluster tells of a workload. A part is undefined if it could not be read. */
export interface Evidence {
  workload: Workload;
  /** Those that it owns. */
  pods: Live<V1Pod>[];
  replicaSets?: Live<V1ReplicaSet>[];
  /** Of the workload, of its pods that are not ready, and of their claims. */
  events?: KubeEvent[];
  /** Secrets and ConfigMaps that a pod waits for, and that do not exist now. */
  missing: ObjectRef[];
  /** The cluster autoscaler runs here. */
  autoscaled: boolean;
}

/** Why a pod is not ready. */
export interface Trouble {
  kind: "create" | "schedule" | "node" | "claim" | "volume" | "image" | "start" | "crash" | "probe" | "unready";
  /** `stuck` does not pass by itself, `slow` usually does, and of `unsure` the cluster does not say. */
  outlook: "stuck" | "unsure" | "slow";
  reason: string;
  /** Absent when the pod cannot even be created. */
  pod?: Live<V1Pod>;
  container?: string;
  /** Another attempt is under way, and may succeed. */
  retrying?: boolean;
  crashes?: {
    count: number;
    /** How long the last attempt ran. */
    ranMs: number;
  };
  /** Set if the pod is of an earlier roll-out. One that is `blocking` holds up the present one. */
  former?: "blocking" | "leaving";
}

/** One line, with none of the program's own output. */
export function describeTrouble({ pod, container, reason }: Trouble): string {
  const place = [pod && `pod ${pod.metadata.name}`, container && `container ${container}`].filter(Boolean).join(", ");
  return [place, reason.replace(/\s+/g, " ")].filter(Boolean).join(": ");
}
