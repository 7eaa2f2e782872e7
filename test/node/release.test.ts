// The other moments are slow, so test/takeover runs them.
import { describeDeployed } from "../release/deployed/opening.ts";

describeDeployed((name) => name === "whose cluster is lost");
