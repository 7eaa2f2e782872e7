import { tlsFlags, type TlsSettings } from "../../../imports/index.ts";
import { apartFrom, daemonSet, deployment, HOST, unlessEmpty, when } from "../../../manifests/index.ts";
import type { DaemonSet, Deployment } from "../../../manifests/index.ts";
import { CONTROLLER_ACCOUNT, DefaultManagedNamespace, NODE_MANAGER_ACCOUNT } from "../names.ts";
import type { Deployable, Platform, Program } from "./platform.ts";
import { hostPod, injectorImage, type PodValues } from "./pod.ts";
import { controlPlaneTolerations, everyNodeTolerations, lostNodeTolerations } from "./tolerations.ts";

export const controllerLabel = "infrastructure.openshift.io/cloud-controller-manager";
export const controllerPort = 10258;

const managementWorkload = { "target.workload.openshift.io/management": '{"effect": "PreferredDuringScheduling"}' };

export type Workload = Deployment | DaemonSet;

export interface WorkloadValues extends PodValues {
  deployable: Deployable;
  namespace: string;
  infrastructureName: string;
  replicas: number;
  nodeSelector: Record<string, string>;
  tls: TlsSettings;
}

// Each of these is the name of both a workload and its image resource.
const controllerName = ({ prefix }: Platform): string => `${prefix}-cloud-controller-manager`;
const nodeManagerName = ({ prefix }: Platform): string => `${prefix}-cloud-node-manager`;

/** The resources that the component descriptor must hold for this platform. */
export function imageNames(platform: Platform): string[] {
  const { nodeManager, injector } = platform.deploys({ namespace: DefaultManagedNamespace, featureGates: new Set() });
  return [controllerName(platform), ...when(nodeManager, nodeManagerName(platform)), ...when(injector, injectorImage)];
}

export function workloadsOf(values: WorkloadValues): Workload[] {
  const { nodeManager } = values.deployable;
  return [controllerDeployment(values), ...(nodeManager ? [nodeManagerDaemonSet(nodeManager, values)] : [])];
}

function controllerProgram({ platform, deployable, namespace, infrastructureName, tls }: WorkloadValues): Program {
  const needsClusterName = platform.needs.includes("infrastructureName");
  return {
    ...deployable,
    env: { ...deployable.env, ...(needsClusterName && { OCP_INFRASTRUCTURE_NAME: infrastructureName }) },
    flags: [
      `--cloud-provider=${platform.provider}`,
      ...deployable.flags,
      ...when(needsClusterName, "--cluster-name=$(OCP_INFRASTRUCTURE_NAME)"),
      "--use-service-account-credentials=true",
      "--configure-cloud-routes=false",
      "--leader-elect=true",
      "--leader-elect-lease-duration=137s",
      "--leader-elect-renew-deadline=107s",
      "--leader-elect-retry-period=26s",
      `--leader-elect-resource-namespace=${namespace}`,
      ...tlsFlags(tls),
      ...when(!deployable.livenessProbe, "--secure-port=0"),
    ],
  };
}

function controllerDeployment(values: WorkloadValues): Deployment {
  const { platform, deployable, namespace, replicas, nodeSelector, images } = values;
  const name = controllerName(platform);
  const labels = { "k8s-app": name, [controllerLabel]: platform.type };
  return deployment({
    metadata: { name, namespace, labels },
    matchLabels: labels,
    replicas,
    strategy: { type: "Recreate" },
    pod: {
      ...hostPod(values, controllerProgram(values), {
        name: CONTROLLER_ACCOUNT,
        image: images[name],
        binary: platform.binary ?? `/bin/${name}`,
        port: controllerPort,
        resources: { requests: platform.requests },
        livenessProbe: deployable.livenessProbe,
      }),
      annotations: managementWorkload,
      priorityClassName: "system-cluster-critical",
      nodeSelector: unlessEmpty(nodeSelector),
      affinity: apartFrom(labels, { required: [HOST] }),
      tolerations: [...(deployable.tolerations ?? [...controlPlaneTolerations, ...lostNodeTolerations])],
      terminationGracePeriodSeconds: deployable.terminationGracePeriodSeconds,
    },
  });
}

function nodeManagerDaemonSet(own: Program, values: WorkloadValues): DaemonSet {
  const { platform, namespace, images } = values;
  const name = nodeManagerName(platform);
  const labels = { "k8s-app": name, "infrastructure.openshift.io/cloud-node-manager": platform.type };
  const program = {
    ...own,
    flags: ["--node-name=$(NODE_NAME)", "--wait-routes=false", ...own.flags],
    env: { NODE_NAME: { fieldRef: { fieldPath: "spec.nodeName" } }, ...own.env },
  };
  return daemonSet({
    metadata: { name, namespace, labels: { ...labels, component: name, "kubernetes.io/cluster-service": "true" } },
    matchLabels: labels,
    updateStrategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: "10%" } },
    pod: {
      ...hostPod(values, program, {
        name: NODE_MANAGER_ACCOUNT,
        image: images[name],
        binary: `/bin/${name}`,
        port: 10263,
        resources: { requests: { cpu: "50m", memory: "50Mi" } },
      }),
      annotations: { ...managementWorkload, "cluster-autoscaler.kubernetes.io/daemonset-pod": "true" },
      priorityClassName: "system-node-critical",
      nodeSelector: { "kubernetes.io/os": "linux" },
      tolerations: [...everyNodeTolerations, ...lostNodeTolerations],
    },
  });
}
