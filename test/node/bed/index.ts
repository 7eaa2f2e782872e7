// What tests on the node import, beside ../../bed/index.ts.
import { entryPoint } from "../../bed/groundwork.ts";
import { runtime } from "../../bed/index.ts";
import { loadImages, nodeRuntime } from "./images.ts";

export { brisk, isReal, loadGardener, programs, startGarden } from "./gardener.ts";
export { nodeAddress } from "./layout.ts";
export { loadImages, nodeRuntime };

/** Loads the built bundle, laid out as in the Dockerfile, by default under the name that the examples use. */
export function loadGroundwork(tags = ["registry.example/groundwork:0.1.0"]) {
  const files = { ...nodeRuntime, "/groundwork.cjs": entryPoint };
  return loadImages({ tags, files, entrypoint: ["node", "/groundwork.cjs"] });
}

/** The log of a pod, given as an object. `query` may hold `container` or `previous`. */
export function logOf({ metadata: { namespace, name } }, query = {}) {
  return runtime.request("GET", `/api/v1/namespaces/${namespace}/pods/${name}/log?${new URLSearchParams(query)}`);
}
