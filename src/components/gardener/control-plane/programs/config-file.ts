// For the programs that take a configuration file and no other flag.
import type { V1ServicePort } from "@kubernetes/client-node";
import { ALL_AT_ONCE, configMap, httpProbe, mount } from "../../../../manifests/index.ts";
import { stableYaml } from "../../../../operation/index.ts";
import type { Material } from "../material.ts";
import { metadataOf } from "../metadata.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { workloadName, type Role } from "../names.ts";
import { accessMounts, folderOf } from "./mounts.ts";
import type { ProgramPod } from "./program.ts";

export interface ConfigFile {
  /** The file's `kind`, without the ending `Configuration`. */
  kind: string;
  name: string;
  /** The imported configuration, with the paths that Groundwork chooses. */
  config: { server: { healthProbes: { port: number } }; [field: string]: unknown };
}

export function configFilePod(
  settings: ControlPlaneSettings,
  material: Pick<Material, "kubeconfigs">,
  role: Role,
  { file: { kind, name, config }, livenessDelaySeconds }: { file: ConfigFile; livenessDelaySeconds: number },
): ProgramPod {
  const type = { apiVersion: `${kind.toLowerCase()}.config.gardener.cloud/v1alpha1`, kind: `${kind}Configuration` };
  const folder = folderOf(role, "config");
  const source = configMap(metadataOf(role, `${workloadName(role)}-configmap`), {
    [name]: stableYaml({ ...type, ...config }),
  });
  const { port } = config.server.healthProbes;
  return {
    args: [`--config=${folder}/${name}`],
    mounts: [mount(source, folder), ...accessMounts(settings, material, role)],
    livenessProbe: httpProbe("/healthz", port, { initialDelaySeconds: livenessDelaySeconds, timeoutSeconds: 5 }),
    readinessProbe: httpProbe("/readyz", port, { timeoutSeconds: 5 }),
    rollout: ALL_AT_ONCE,
  };
}

export function metricsPort({ metrics: { port } }: { metrics: { port: number } }): V1ServicePort {
  return { name: "metrics", port, targetPort: port };
}
