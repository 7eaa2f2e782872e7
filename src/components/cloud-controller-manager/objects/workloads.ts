import type { V1DaemonSet, V1Deployment, V1EnvVar } from "@kubernetes/client-node";
import type { Manifest } from "../../../kube/objects.ts";
import { tlsFlags, type TlsSettings } from "../../../imports/tls-settings.ts";
import { CONTROLLER_ACCOUNT, DefaultManagedNamespace, NODE_MANAGER_ACCOUNT } from "../names.ts";
import type { Deployable, Platform, Program } from "./platform.ts";
import { podContents } from "./pod.ts";
import { controlPlaneTolerations, everyNodeTolerations, lostNodeTolerations } from "./tolerations.ts";

export const controllerLabel = "infrastructure.openshift.io/cloud-controller-manager";
export const controllerPort = 10258;

const injectorImage = "cluster-cloud-controller-manager-operator";
const managementWorkload = { "target.workload.openshift.io/management": '{"effect": "PreferredDuringScheduling"}' };

export type Workload = Manifest<V1Deployment> | Manifest<V1DaemonSet>;

export interface WorkloadValues {
  platform: Platform;
  deployable: Deployable;
  namespace: string;
  infrastructureName: string;
  replicas: number;
  nodeSelector: Record<string, string>;
  images: Record<string, string>;
  tls: TlsSettings;
  proxyVariables: readonly V1EnvVar[];
}

// Each names both a workload and its image.
const controllerName = ({ prefix }: Platform): string => `${prefix}-cloud-controller-manager`;
const nodeManagerName = ({ prefix }: Platform): string => `${prefix}-cloud-node-manager`;

/** The resources that the component descriptor must hold for this platform. */
export function imageNames(platform: Platform): string[] {
  const { nodeManager, injector } = platform.deploys({ namespace: DefaultManagedNamespace, featureGates: new Set() });
  return [
    controllerName(platform),
    ...(nodeManager ? [nodeManagerName(platform)] : []),
    ...(injector ? [injectorImage] : []),
  ];
}

export function workloadsOf(values: WorkloadValues): Workload[] {
  const { nodeManager } = values.deployable;
  return [controllerDeployment(values), ...(nodeManager ? [nodeManagerDaemonSet(nodeManager, values)] : [])];
}

function controllerProgram({ platform, deployable, namespace, infrastructureName, tls }: WorkloadValues): Program {
  const named = platform.needs.includes("infrastructureName");
  return {
    ...deployable,
    env: { ...deployable.env, ...(named && { OCP_INFRASTRUCTURE_NAME: infrastructureName }) },
    flags: [
      `--cloud-provider=${platform.provider}`,
      ...deployable.flags,
      ...(named ? ["--cluster-name=$(OCP_INFRASTRUCTURE_NAME)"] : []),
      "--use-service-account-credentials=true",
      "--configure-cloud-routes=false",
      "--leader-elect=true",
      "--leader-elect-lease-duration=137s",
      "--leader-elect-renew-deadline=107s",
      "--leader-elect-retry-period=26s",
      `--leader-elect-resource-namespace=${namespace}`,
      ...tlsFlags(tls),
      ...(deployable.livenessProbe ? [] : ["--secure-port=0"]),
    ],
  };
}

function controllerDeployment(values: WorkloadValues): Manifest<V1Deployment> {
  const { platform, deployable, namespace, replicas, nodeSelector, images, proxyVariables } = values;
  const { livenessProbe, terminationGracePeriodSeconds, tolerations } = deployable;
  const name = controllerName(platform);
  const labels = { "k8s-app": name, [controllerLabel]: platform.type };
  const apart = { topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels: labels } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace, labels },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      strategy: { type: "Recreate" },
      template: {
        metadata: { labels, annotations: managementWorkload },
        spec: {
          hostNetwork: true,
          serviceAccountName: CONTROLLER_ACCOUNT,
          priorityClassName: "system-cluster-critical",
          ...(Object.keys(nodeSelector).length > 0 && { nodeSelector }),
          affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } },
          tolerations: [...(tolerations ?? [...controlPlaneTolerations, ...lostNodeTolerations])],
          ...(terminationGracePeriodSeconds && { terminationGracePeriodSeconds }),
          ...podContents({
            platform,
            program: controllerProgram(values),
            container: { name: CONTROLLER_ACCOUNT, image: images[name], ...(livenessProbe && { livenessProbe }) },
            binary: platform.binary ?? `/bin/${name}`,
            port: controllerPort,
            requests: platform.requests,
            proxyVariables,
            injectorImage: images[injectorImage],
          }),
        },
      },
    },
  };
}

function nodeManagerDaemonSet(program: Program, values: WorkloadValues): Manifest<V1DaemonSet> {
  const { platform, namespace, images, proxyVariables } = values;
  const name = nodeManagerName(platform);
  const labels = { "k8s-app": name, "infrastructure.openshift.io/cloud-node-manager": platform.type };
  return {
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    metadata: { name, namespace, labels: { ...labels, component: name, "kubernetes.io/cluster-service": "true" } },
    spec: {
      selector: { matchLabels: labels },
      updateStrategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: "10%" } },
      template: {
        metadata: {
          labels,
          annotations: { ...managementWorkload, "cluster-autoscaler.kubernetes.io/daemonset-pod": "true" },
        },
        spec: {
          hostNetwork: true,
          serviceAccountName: NODE_MANAGER_ACCOUNT,
          priorityClassName: "system-node-critical",
          nodeSelector: { "kubernetes.io/os": "linux" },
          tolerations: [...everyNodeTolerations, ...lostNodeTolerations],
          ...podContents({
            platform,
            program: {
              ...program,
              flags: ["--node-name=$(NODE_NAME)", "--wait-routes=false", ...program.flags],
              env: { NODE_NAME: { fieldRef: { fieldPath: "spec.nodeName" } }, ...program.env },
            },
            container: { name: NODE_MANAGER_ACCOUNT, image: images[name] },
            binary: `/bin/${name}`,
            port: 10263,
            requests: { cpu: "50m", memory: "50Mi" },
            proxyVariables,
            injectorImage: images[injectorImage],
          }),
        },
      },
    },
  };
}
