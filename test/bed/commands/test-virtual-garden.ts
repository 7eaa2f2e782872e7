import { condaKubernetes } from "../host/binaries.ts";
import { main as onNode } from "./test-node.ts";

export async function main(args) {
  // The node has no route out, so the version to upgrade from is installed here.
  process.env.BED_FORMER_KUBERNETES = await condaKubernetes("1.33");
  return onNode(args, ["test/node/virtual-garden", "test/virtual-garden"]);
}
