import { realNode } from "../../node/bed/host.ts";
import { main as bed } from "./bed.ts";

export const main = (args) => bed(args, realNode);
