import { PUBLIC_NAMESPACE } from "../../../../gardener-api/index.ts";
import { namespaceObject } from "../../../../manifests/index.ts";
import type { Desired } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import { inGarden } from "../metadata.ts";
import type { ControlPlaneSettings } from "../model.ts";

/** The garden's namespaces. The project labels of `garden` belong to Gardener. */
export function namespaces(settings: ControlPlaneSettings): Desired[] {
  return [
    inGarden(settings, namespaceObject(NAMESPACE, { app: "gardener" }), { ownership: "kept" }),
    inGarden(settings, namespaceObject(PUBLIC_NAMESPACE), { ownership: "created" }),
  ];
}
