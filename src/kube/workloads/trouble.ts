import type { V1Pod, V1ReplicaSet } from "@kubernetes/client-node";
import type { Live, ObjectRef } from "../objects.ts";
import type { KubeEvent } from "./events.ts";
import type { Workload } from "./pods.ts";

/** What the cluster reports about a workload. A field is undefined if it could not be read. */
export interface Evidence {
  workload: Workload;
  /** The pods that the workload owns. */
  pods: Live<V1Pod>[];
  replicaSets?: Live<V1ReplicaSet>[];
  /** The events of the workload, of its unready pods, and of their PersistentVolumeClaims. */
  events?: KubeEvent[];
  /** Secrets and ConfigMaps that a pod waits for, and that do not exist now. */
  missing: ObjectRef[];
  /** Whether the cluster autoscaler runs in this cluster. */
  autoscaled: boolean;
}

/** Why a pod is not ready. */
export interface Trouble {
  kind: "create" | "schedule" | "node" | "claim" | "volume" | "image" | "start" | "crash" | "probe" | "unready";
  /** `stuck` will not resolve by itself. `slow` usually will. `unsure` means that the cluster does not say. */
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
  /** Set if the pod belongs to an earlier rollout. `blocking` means that it holds up the current rollout. */
  former?: "blocking" | "leaving";
}

/** Describes the problem in one line, without any of the program's own output. */
export function describeTrouble({ pod, container, reason }: Trouble): string {
  const place = [pod && `pod ${pod.metadata.name}`, container && `container ${container}`].filter(Boolean).join(", ");
  return [place, reason.replace(/\s+/g, " ")].filter(Boolean).join(": ");
}
