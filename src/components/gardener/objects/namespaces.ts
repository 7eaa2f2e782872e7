import { namespaceObject } from "../../../manifests/index.ts";
import type { Desired } from "../../../operation/index.ts";
import { NAMESPACE, PUBLIC_NAMESPACE } from "../names.ts";
import type { Settings } from "../settings/model.ts";
import { inGarden } from "./metadata.ts";

/** The garden's namespaces. The project labels of `garden` belong to Gardener. */
export function namespaces(settings: Settings): Desired[] {
  return [
    inGarden(settings, namespaceObject(NAMESPACE, { app: "gardener" }), { ownership: "kept" }),
    inGarden(settings, namespaceObject(PUBLIC_NAMESPACE), { ownership: "created" }),
  ];
}
