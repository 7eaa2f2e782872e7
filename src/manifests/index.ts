// Builds Kubernetes objects from values. A workload starts in workloads.ts; pod.ts says what a pod can be given.
export * from "./api-server-wait.ts";
export * from "./autoscalers.ts";
export * from "./beside-gardenlet.ts";
export * from "./checksum.ts";
export * from "./crds.ts";
export * from "./env.ts";
export * from "./flags.ts";
export * from "./mounts.ts";
export * from "./objects.ts";
export * from "./optional.ts";
export * from "./placement.ts";
export * from "./pod.ts";
export * from "./proxy-env.ts";
export * from "./rbac.ts";
export * from "./services.ts";
export * from "./webhooks.ts";
export * from "./workloads.ts";
