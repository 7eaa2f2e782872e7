import { realNode } from "../../node/bed/host.ts";
import { main as test } from "./test.ts";

export const main = (args, defaults = ["test/node"]) => test(args, defaults, realNode);
