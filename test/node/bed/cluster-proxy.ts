import { load } from "js-yaml";
import { descriptor } from "../../unit/cluster-proxy/sample.ts";
import { loadImages } from "./images.ts";

/** Loads these files as the image that the example's descriptor names. */
export function loadProxy(files) {
  return loadImages({ tags: [load(descriptor).component.resources[0].access.imageReference], files });
}
