// What the scenarios share.
import { expect } from "chai";
import { withTraffic } from "../bed/gardener/traffic.ts";
import { eventually, runtime } from "../bed/index.ts";

/** Real pods take their time, and far more on a busy machine. For mocha, and for the command. */
export const PATIENCE = 900_000;
export const reconcile = ["reconcile", "--timeout=14m"];

export const inTime = (check) => eventually(check, { timeout: PATIENCE / 2, interval: 500 });

export const isReady = ({ status }) =>
  (status.conditions ?? []).some((each) => each.type === "Ready" && each.status === "True");

/** The pods that are not on their way out. */
export async function livePods(namespace, labelSelector = "") {
  return (await runtime.list("Pod", { namespace, labelSelector })).filter(
    ({ metadata }) => !metadata.deletionTimestamp,
  );
}

/** Gives the result of `action`, during which every call of the Gardener API and of a webhook must succeed. */
export async function withoutFailedCalls(topology, action) {
  const { result, calls, failures } = await withTraffic(topology, action, { pause: 100, timeout: PATIENCE / 2 });
  expect(failures, result.stderr).to.deep.equal([]);
  expect(calls).to.be.above(20);
  return result;
}
