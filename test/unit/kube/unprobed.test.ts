import { expect } from "chai";
import { unprobedAttempts, unprobedContainers } from "../../../src/kube/workloads/unprobed.ts";
import { backingOff, container, pod, time, workload } from "./pod-samples.ts";

const withContainers = (kind, ...containers) => workload(kind, { spec: { template: { spec: { containers } } } });
const daemonSet = withContainers("DaemonSet", { name: "main" });
const since = (second, more) => container({ running: { startedAt: time(second) } }, more);
const own = (status, metadata) => pod(status, { metadata: { ownerReferences: [{ uid: "app" }], ...metadata } });

describe("containers without a readiness probe", () => {
  it("are those with no startup probe either, and none of a Job", () => {
    const containers = ["readinessProbe", "startupProbe", "livenessProbe"].map((name) => ({ name, [name]: {} }));
    expect(unprobedContainers(withContainers("Deployment", ...containers))).to.deep.equal(["livenessProbe"]);
    expect(unprobedContainers(withContainers("Job", ...containers))).to.deep.equal([]);
  });

  const ages = {
    "the latest start": [[own(since(9)), own(since(5))], Date.parse(time(9))],
    "no time while one has crashed": [[own(since(5)), own(backingOff)], undefined],
    "no time while one has no status": [[own({})], undefined],
    "a start, whatever pods that are leaving, ended or another's do": [
      [own(since(5)), own(backingOff, { deletionTimestamp: time(6) }), own({ phase: "Failed" }), pod(backingOff)],
      Date.parse(time(5)),
    ],
  };
  for (const [title, [pods, expected]] of Object.entries(ages)) {
    it(`run since ${title}`, () => expect(unprobedAttempts(daemonSet, pods).runningSinceMs).to.equal(expected));
  }

  const first = own(since(5));
  const second = own(since(5), { uid: "q" });
  const changes = {
    "the pods come in another order": [true, second, first],
    "one crashes": [false, own(backingOff), second],
    "one restarts within the second": [false, own(since(5, { restartCount: 1 })), second],
    "a pod is replaced": [false, own(since(5), { uid: "r" }), second],
  };
  for (const [title, [same, ...pods]] of Object.entries(changes)) {
    it(`are ${same ? "the same" : "other"} attempts when ${title}`, () => {
      expect(unprobedAttempts(daemonSet, pods).id === unprobedAttempts(daemonSet, [first, second]).id).to.equal(same);
    });
  }
});
