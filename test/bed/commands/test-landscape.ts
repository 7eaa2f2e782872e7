import { main as onNode } from "./test-node.ts";

export const main = (args) => onNode(args, ["test/landscape"]);
