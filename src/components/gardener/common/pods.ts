import type { Imports } from "../../../../schemas/gardener/types.ts";
import type { Image } from "../../../imports/index.ts";
import {
  formatFlags,
  literal,
  WEBHOOK_SKIP_LABELS,
  type Container,
  type Flags,
  type Pod,
} from "../../../manifests/index.ts";
import { NONROOT, PRIORITY_CLASS } from "./names.ts";

/** The imports that apply to every pod of etcd and of the virtual garden. */
export type PodSettings = Pick<Imports, "imagePullPolicy" | "imagePullSecrets" | "platformAssignsUser"> &
  Pick<Imports["virtualGarden"], "priorityClassName" | "nodeSelector" | "tolerations">;

export interface Resources {
  requests: Record<string, string>;
  limits?: Record<string, string>;
}

export interface ContainerSettings {
  /** An image without a tag or digest gets the version as its tag. */
  image: Image;
  resources: Resources;
}

export function readPodSettings({
  imagePullPolicy,
  imagePullSecrets,
  platformAssignsUser,
  virtualGarden,
}: Imports): PodSettings {
  const { priorityClassName, nodeSelector, tolerations } = virtualGarden;
  return { imagePullPolicy, imagePullSecrets, platformAssignsUser, priorityClassName, nodeSelector, tolerations };
}

/** The images have their programs in this folder, and have no shell. */
export function programCommand(program: string, flags: Flags = {}): string[] {
  return [`/usr/local/bin/${program}`, ...formatFlags(flags).map(literal)];
}

/** Formats a flag's value such as `A=true,B=false`. */
export function formatSwitches(values: Record<string, boolean> = {}): string {
  return Object.entries(values)
    .map(([name, on]) => `${name}=${on}`)
    .sort()
    .join(",");
}

/** Adds what all pods of etcd and of the virtual garden have in common. */
export function gardenPod(settings: PodSettings, pod: Pod): Pod {
  const { priorityClassName = PRIORITY_CLASS, nodeSelector, tolerations } = settings;
  const common = (container: Container): Container => ({
    imagePullPolicy: settings.imagePullPolicy,
    terminationMessagePolicy: "FallbackToLogsOnError",
    ...container,
  });
  return {
    priorityClassName,
    nodeSelector,
    tolerations,
    imagePullSecrets: settings.imagePullSecrets,
    runAs: settings.platformAssignsUser ? undefined : NONROOT,
    automountServiceAccountToken: false,
    // Otherwise a Service named etcd would add ETCD_* variables, which etcd reads as its settings.
    enableServiceLinks: false,
    ...pod,
    labels: { ...WEBHOOK_SKIP_LABELS, ...pod.labels },
    initContainers: pod.initContainers?.map(common),
    containers: pod.containers.map(common),
  };
}
