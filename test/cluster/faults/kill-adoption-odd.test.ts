import { adopt } from "./adoption.ts";
import { killTest } from "./kill.ts";

describe("a killed run", () => {
  killTest("the adoption of a chart installation", { writes: 80, part: [1, 2] }, adopt);
});
