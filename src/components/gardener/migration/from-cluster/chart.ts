import type { V1APIService, V1ConfigMap, V1Deployment } from "@kubernetes/client-node";
import { CORE_API } from "../../../../gardener-api/index.ts";
import { DocumentError, parseYaml } from "../../../../imports/index.ts";
import {
  configMapRef,
  describeRef,
  flagOf,
  installationOf,
  isFields,
  volumeOfFile,
  type ClusterReader,
  type Live,
} from "../../../../kube/index.ts";
import { Refusal, type RunningClusters } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import {
  apiServiceRef,
  programRef,
  readProgramDeployments,
  refuseOperator,
  workloadName,
  type Role,
} from "../../control-plane/index.ts";

/** The running installation that is to be described. */
export interface RunningChart {
  runtime: ClusterReader;
  /** Without a virtual garden, this is the runtime cluster. */
  garden: ClusterReader;
  virtual: boolean;
  deployments: Partial<Record<Role, Live<V1Deployment>>> & { apiserver: Live<V1Deployment> };
  coreApi: Live<V1APIService>;
}

/** Refuses clusters that no imports could describe. */
export async function findChart({ runtime, garden: given }: RunningClusters): Promise<RunningChart> {
  const garden = given ?? runtime;
  const [coreApi, deployments] = await Promise.all([
    garden.get<V1APIService>(apiServiceRef(CORE_API)),
    readProgramDeployments(runtime),
  ]);
  const { apiserver } = deployments;
  const name = `${runtime.label}: ${describeRef(programRef("apiserver"))}`;
  if (!apiserver) throw new Refusal(`${name} does not exist. Name the cluster that runs Gardener with --kubeconfig.`);
  refuseOperator({ deployments, coreApi });
  if (installationOf(apiserver)) throw new Refusal(`${name} is Groundwork's already. Use the imports that made it.`);

  const servesAnother = flagOf(apiserver, "kubeconfig") !== undefined;
  if (given && !servesAnother) throw new Refusal(`${name} serves its own cluster. Leave out --garden-kubeconfig.`);
  if (!coreApi) {
    const remedy = servesAnother
      ? "Name the virtual garden with --garden-kubeconfig"
      : "Complete the installation first";
    throw new Refusal(`${garden.label}: ${describeRef(apiServiceRef(CORE_API))} does not exist. ${remedy}.`);
  }
  if (/\/\/(localhost|127\.|\[::1\])/.test(flagOf(apiserver, "etcd-servers") ?? "") && hasEtcd(apiserver)) {
    throw new Refusal(
      `${name} has its etcd as a sidecar, which adoption would remove. Move the data to another etcd first.`,
    );
  }
  return { runtime, garden, virtual: given !== undefined, deployments: { ...deployments, apiserver }, coreApi };
}

function hasEtcd({ spec }: Live<V1Deployment>): boolean {
  return spec?.template.spec?.containers.some(({ name }) => name === "etcd") ?? false;
}

/** The settings in a text that is a YAML or JSON map. */
export function settingsIn(text: unknown): Record<string, unknown> | undefined {
  try {
    const settings = typeof text === "string" ? parseYaml(text) : undefined;
    return isFields(settings) ? settings : undefined;
  } catch (error) {
    if (error instanceof DocumentError) return undefined;
    throw error;
  }
}

/**
 * The file that a program's flag names, without its `apiVersion` and `kind`. Only a ConfigMap is read, because other
 * volumes may hold credentials.
 */
export async function readConfiguration(
  { runtime, deployments }: RunningChart,
  role: Role,
  flag: string,
): Promise<Record<string, unknown> | undefined> {
  const path = flagOf(deployments[role], flag);
  if (path === undefined) return undefined;
  const { volume, file = "" } = volumeOfFile(deployments[role], path) ?? {};
  const { name, items } = volume?.configMap ?? {};
  const live = name === undefined ? undefined : await runtime.get<V1ConfigMap>(configMapRef(NAMESPACE, name));
  const settings = settingsIn(live?.data?.[items?.find((item) => item.path === file)?.key ?? file]);
  if (settings) return { ...settings, apiVersion: undefined, kind: undefined };
  throw new Refusal(
    `${workloadName(role)} has --${flag}=${path}, and no ConfigMap holds a YAML map for that file. Write its imports by hand.`,
  );
}
