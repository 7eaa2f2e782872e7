// What the control plane needs to know of each of its programs. From this it builds the program's Deployment, Service,
// disruption budget, autoscalers, ServiceAccount, rights and token, and it checks the program's imports and health.
import type { V1ServicePort } from "@kubernetes/client-node";
import type { GardenerVersion } from "../../../../gardener-api/index.ts";
import type { KubeObject } from "../../../../kube/index.ts";
import type { Container, Deployment, Rule, Subject } from "../../../../manifests/index.ts";
import type { Desired } from "../../../../operation/index.ts";
import type { Material } from "../material.ts";
import type { ControlPlaneSettings, GardenerInput, ProgramBlock, ProgramKey } from "../model.ts";
import type { Mount } from "./mounts.ts";

export type SettingsCheck = (input: GardenerInput, version: GardenerVersion) => void;

/** What a program's pod is built from, besides the settings. */
export type PodMaterial = Omit<Material, "clusterIP" | "exempt">;

/** The parts of a Deployment that differ between the programs. */
export interface ProgramPod extends Pick<Container, "livenessProbe" | "readinessProbe" | "lifecycle"> {
  args: string[];
  labels?: Record<string, string>;
  mounts: Mount[];
  rollout?: Pick<NonNullable<Deployment["spec"]>, "replicas" | "minReadySeconds" | "strategy">;
  terminationGracePeriodSeconds?: number;
}

export interface HorizontalScaling {
  minReplicas: number;
  maxReplicas: number;
  utilization: { cpu: number; memory: number };
}

export interface Program {
  /** Its name in reports, such as "controller manager". */
  title: string;
  key: ProgramKey;
  block: ProgramBlock;
  defaultRequests: Record<string, string>;
  /** The least memory that its VerticalPodAutoscaler may give it. */
  minimumMemory: string;
  /** The checks of its imports. They may also remove what Gardener has dropped. */
  checks: readonly SettingsCheck[];
  /** Default: the program is always deployed. */
  isEnabled?(settings: ControlPlaneSettings, material: { admissionController?: object | boolean }): boolean;

  /** Its rights in the garden. */
  rules(settings: ControlPlaneSettings): Rule[];
  /** The name of the binding for those rights. Default: the ClusterRole's name. */
  roleBinding?: string;
  /** Bindings to roles that Kubernetes provides. */
  furtherBindings?(subjects: Subject[]): KubeObject[];

  service(settings: ControlPlaneSettings): { ports: V1ServicePort[]; clusterIP?: string };
  pod(settings: ControlPlaneSettings, material: PodMaterial): ProgramPod;
  /** Secrets that the pod mounts, and that `delete` keeps. */
  keptSecrets?(material: PodMaterial): Desired[];
  /** Set if a HorizontalPodAutoscaler chooses the number of its pods. */
  horizontalScaling?(settings: ControlPlaneSettings): HorizontalScaling | undefined;
}
