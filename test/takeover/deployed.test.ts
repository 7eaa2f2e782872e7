import { describeDeployed } from "../release/deployed/opening.ts";

describeDeployed(() => true);
