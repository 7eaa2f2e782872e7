import { killTest } from "./kill.ts";
import { installAndDelete } from "./life.ts";

describe("a killed run", () => {
  killTest("Gardener's install, and then its delete,", { writes: 70, part: [2, 2] }, installAndDelete);
});
