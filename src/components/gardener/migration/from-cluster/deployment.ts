import { posix } from "node:path";
import type { V1Container, V1EnvVar, V1PodSpec, V1Probe, V1Service } from "@kubernetes/client-node";
import { mainContainer } from "../../../../kube/index.ts";
import { VPA } from "../../../../manifests/index.ts";
import { NAMESPACE, PRIORITY_CLASS } from "../../common/names.ts";
import {
  folderOf,
  KUBECONFIGS,
  OUR_FOLDERS,
  PROJECTED_TOKEN_FILE,
  TOKENS,
  workloadName,
  type Role,
} from "../../control-plane/index.ts";
import type { RunningChart } from "./chart.ts";
import { fromVariable, unlessEmpty, type ImportsBlock } from "./described.ts";

/** The pods' labels and annotations that an installer or `kubectl rollout restart` sets for its own purposes. */
export const INSTALLER_KEYS = /^(app|role|chart|release|heritage|checksum\/.*|kubectl\.kubernetes\.io\/restartedAt)$/;

/** Any other variable may hold a credential. */
const HARMLESS_VARIABLES = /^(GO(GC|MAXPROCS|MEMLIMIT|DEBUG|TRACEBACK)|TZ|SSL_CERT_(FILE|DIR)|(HTTPS?|NO)_PROXY)$/i;

/** A program's `deploymentConfiguration`. `account` is the ServiceAccount that holds its rights in the garden. */
export async function describeDeployment(
  { runtime, deployments }: RunningChart,
  role: Role,
  account: string | undefined,
): Promise<ImportsBlock> {
  const name = workloadName(role);
  const [vpa, service] = await Promise.all([
    runtime.get({ ...VPA, namespace: NAMESPACE, name: `${name}-vpa` }),
    runtime.get<V1Service>({ apiVersion: "v1", kind: "Service", namespace: NAMESPACE, name }),
  ]);
  const spec = deployments[role]?.spec;
  const { metadata, spec: pod } = spec?.template ?? {};
  const container = mainContainer(deployments[role]) ?? { name };
  const variables = (container.env ?? []).map((variable) => describeVariable(role, container, variable));
  const hasClients = role === "apiserver" || role === "admission-controller";
  const fields = {
    replicaCount: spec?.replicas,
    serviceAccountName: account,
    resources: unlessEmpty(container.resources),
    podLabels: withoutInstallerKeys(metadata?.labels),
    podAnnotations: withoutInstallerKeys(metadata?.annotations),
    vpa: vpa !== undefined,
    priorityClassName: pod?.priorityClassName === PRIORITY_CLASS ? undefined : pod?.priorityClassName,
    nodeSelector: pod?.nodeSelector,
    tolerations: pod?.tolerations,
    affinity: pod?.affinity,
    topologySpreadConstraints: pod?.topologySpreadConstraints,
    env: unlessEmpty(variables.map(({ fields }) => fields)),
    ...additionalVolumes(role, pod, container),
    ...(hasClients && { topologyAwareRouting: service?.spec?.trafficDistribution !== undefined }),
    ...(role === "apiserver" && {
      livenessProbe: timingOf(container.livenessProbe),
      readinessProbe: timingOf(container.readinessProbe),
      minReadySeconds: spec?.minReadySeconds ?? 0,
    }),
  };
  return { fields, outside: variables.flatMap(({ outside = [] }) => outside) };
}

function withoutInstallerKeys(map: Record<string, string> = {}): Record<string, string> | undefined {
  return unlessEmpty(Object.fromEntries(Object.entries(map).filter(([key]) => !INSTALLER_KEYS.test(key))));
}

function describeVariable(role: Role, container: V1Container, variable: V1EnvVar): ImportsBlock {
  const { name, value } = variable;
  if (!value || (HARMLESS_VARIABLES.test(name) && !value.includes("@"))) return { fields: variable };
  const outside = fromVariable(role, container.name, name, value);
  return { fields: { name, value: { fromFile: outside.file } }, outside: [outside] };
}

/** Whether Groundwork itself decides what a program finds in this folder. */
export function isOurFolder(role: Role, path: string): boolean {
  const own = [...OUR_FOLDERS, "workload-identity"].map((name) => folderOf(role, name));
  const folders = [...own, KUBECONFIGS, TOKENS, posix.dirname(PROJECTED_TOKEN_FILE)];
  return folders.some((folder) => `${path}/`.startsWith(`${folder}/`));
}

function additionalVolumes(role: Role, pod: V1PodSpec | undefined, { volumeMounts = [] }: V1Container): object {
  const mounts = volumeMounts.filter(({ mountPath }) => !isOurFolder(role, mountPath));
  const volumes = pod?.volumes?.filter((volume) => mounts.some(({ name }) => name === volume.name));
  return { additionalVolumes: unlessEmpty(volumes), additionalVolumeMounts: unlessEmpty(mounts) };
}

function timingOf(probe: V1Probe | undefined): object | undefined {
  if (!probe) return undefined;
  const { httpGet, tcpSocket, exec, grpc, ...timing } = probe;
  return { initialDelaySeconds: 0, ...timing };
}
