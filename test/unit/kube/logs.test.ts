import { expect } from "chai";
import { ApiError } from "../../../src/kube/errors.ts";
import { outputOf } from "../../../src/kube/workloads/logs.ts";
import { container, ended, pod } from "./pod-samples.ts";

/** A stand-in for a kubelet, whose container has the logs `attempts`, and starts again after so many requests. */
function kubelet(attempts, restartsAfter) {
  let requests = 0;
  const call = async ({ query }) => {
    const logs = requests++ < restartsAfter ? attempts : [...attempts, "starting"];
    const log = logs.at(query.previous ? -2 : -1);
    if (log === undefined) throw new ApiError("read a log", 400, "previous terminated container not found");
    return log;
  };
  return { call };
}
const crashed = (message) => ({
  apiVersion: "v1",
  kind: "Pod",
  ...pod(container({ terminated: { ...ended, message } })),
});

describe("the output of a crashed container", () => {
  for (const requests of [0, 1, 2]) {
    it(`is that of the crash, when it restarts after ${requests} requests`, async () =>
      expect((await outputOf(kubelet(["Error: no"], requests), crashed(), "main")).text).to.equal("Error: no"));
  }

  it("is its termination message when the log is forbidden, without a line that the kubelet has cut", async () => {
    const forbidding = { call: () => Promise.reject(new ApiError("read a log", 403, "forbidden")) };
    const output = await outputOf(forbidding, crashed(`${"x".repeat(2038)}\nError: no`), "main");
    expect(output).to.deep.equal({ text: "Error: no", denied: true });
  });
});
