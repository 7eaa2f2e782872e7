import { LONG_SUITES, main as test } from "./test.ts";

export const main = (args) => test(args, LONG_SUITES);
