// The other moments are slow, and stand in test/takeover.
import { describeDeployed } from "../release/deployed/opening.ts";

describeDeployed((name) => name === "whose cluster is lost");
