import { buildRelease } from "../../release/former.ts";
import { main as onNode } from "./test-node.ts";

export function main(args) {
  buildRelease();
  return onNode(args, ["test/takeover"]);
}
