import { when } from "../../../../manifests/index.ts";
import { inRuntime, type Desired } from "../../../../operation/index.ts";
import type { Material } from "../material.ts";
import type { Role } from "../../names.ts";
import type { Settings } from "../../settings/model.ts";
import { keptSecrets } from "../api-server/keys.ts";
import { apiServerParticulars, type ApiServerMaterial } from "../api-server/index.ts";
import { autoscalers, scalesHorizontally } from "./autoscalers.ts";
import { controllerParticulars } from "./controllers.ts";
import { programDeployment } from "./deployment.ts";

/** One program's objects in the runtime cluster. */
export interface Workload {
  /** Its Secrets and ConfigMaps, which are due before the Deployment. The API server's include `keptSecrets`. */
  files: Desired[];
  deployment: Desired;
  autoscalers: Desired[];
}

export function workload(
  settings: Settings,
  material: ApiServerMaterial & Pick<Material, "admissionController" | "vpaServed">,
  role: Role,
): Workload {
  const particulars =
    role === "apiserver" ? apiServerParticulars(settings, material) : controllerParticulars(settings, material, role);
  const kept = when(role === "apiserver", ...keptSecrets(material));
  const owned = particulars.mounts.flatMap(({ source, configuration }) =>
    source && !kept.some(({ object }) => object.metadata.name === source.metadata.name)
      ? [inRuntime(source, configuration ? { configuration } : {})]
      : [],
  );
  return {
    files: [...kept, ...owned],
    deployment: inRuntime(
      programDeployment(settings, role, particulars),
      scalesHorizontally(settings, role) ? { leave: ["spec.replicas"] } : {},
    ),
    autoscalers: autoscalers(settings, material, role).map((object) => inRuntime(object)),
  };
}
