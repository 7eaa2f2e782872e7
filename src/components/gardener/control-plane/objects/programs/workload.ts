import { inRuntime, type Desired } from "../../../../../operation/index.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import type { Role } from "../../names.ts";
import { PROGRAMS } from "../../programs/index.ts";
import type { PodMaterial } from "../../programs/program.ts";
import { autoscalers, scalesHorizontally } from "./autoscalers.ts";
import { programDeployment } from "./deployment.ts";

/** One program's objects in the runtime cluster. */
export interface Workload {
  /** Its Secrets and ConfigMaps, which are written before the Deployment. */
  files: Desired[];
  deployment: Desired;
  autoscalers: Desired[];
}

export function workload(settings: ControlPlaneSettings, material: PodMaterial, role: Role): Workload {
  const pod = PROGRAMS[role].pod(settings, material);
  const kept = PROGRAMS[role].keptSecrets?.(material) ?? [];
  const owned = pod.mounts.flatMap(({ source, configuration }) =>
    source && !kept.some(({ object }) => object.metadata.name === source.metadata.name)
      ? [inRuntime(source, configuration ? { configuration } : {})]
      : [],
  );
  return {
    files: [...kept, ...owned],
    deployment: inRuntime(
      programDeployment(settings, role, pod, material.overZones.includes(role)),
      scalesHorizontally(settings, role) ? { leave: ["spec.replicas"] } : {},
    ),
    autoscalers: autoscalers(settings, material, role).map((object) => inRuntime(object)),
  };
}
