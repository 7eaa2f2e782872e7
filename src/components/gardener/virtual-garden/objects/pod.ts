import {
  formatFlags,
  literal,
  UNHOOKED_POD,
  type Container,
  type Flags,
  type Pod,
} from "../../../../manifests/index.ts";
import { NONROOT, PRIORITY_CLASS } from "../../names.ts";
import type { GardenSettings } from "../settings/index.ts";

/** The images keep their programs here, and have no shell. */
export function command(program: string, flags: Flags = {}): string[] {
  return [`/usr/local/bin/${program}`, ...formatFlags(flags).map(literal)];
}

/** Such as `A=true,B=false`. */
export function switches(values: Record<string, boolean> = {}): string {
  return Object.entries(values)
    .map(([name, on]) => `${name}=${on}`)
    .sort()
    .join(",");
}

/** What the pods of all parts share. */
export function gardenPod({ imports }: GardenSettings, pod: Pod): Pod {
  const { priorityClassName = PRIORITY_CLASS, nodeSelector, tolerations } = imports.virtualGarden;
  const common = (container: Container): Container => ({
    imagePullPolicy: imports.imagePullPolicy,
    terminationMessagePolicy: "FallbackToLogsOnError",
    ...container,
  });
  return {
    priorityClassName,
    nodeSelector,
    tolerations,
    imagePullSecrets: imports.imagePullSecrets,
    runAs: imports.platformAssignsUser ? undefined : NONROOT,
    automountServiceAccountToken: false,
    // etcd would read the variables of a Service named etcd as its settings.
    enableServiceLinks: false,
    ...pod,
    labels: { ...UNHOOKED_POD, ...pod.labels },
    initContainers: pod.initContainers?.map(common),
    containers: pod.containers.map(common),
  };
}
