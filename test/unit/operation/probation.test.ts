import { expect } from "chai";
import { passesProbation } from "../../../src/operation/waiting/probation.ts";

const NOW = new Date("2030-01-01T00:00:00Z");
const GRACE_MS = 60;
const ago = (seconds) => new Date(NOW.getTime() - seconds * 1000).toISOString();

function podOf({ age = 0, ready = true, restartCount = 0, owner = "ours", phase, ...metadata } = {}) {
  const container = { name: "main", ready, restartCount, state: ready ? { running: { startedAt: ago(age) } } : {} };
  return {
    metadata: { uid: "pod", ownerReferences: [{ uid: owner }], ...metadata },
    status: { phase, containerStatuses: [container] },
  };
}

/** `looks` has the pods that each list gives. All of them must be asked for, and no more. */
async function judge({ kind = "DaemonSet", probes, looks }) {
  const template = { spec: { containers: [{ name: "main", ...probes }] } };
  const workload = { kind, metadata: { uid: "ours" }, spec: { selector: {}, template } };
  let asked = 0;
  const list = async () => looks[asked++].map(podOf);
  const cluster = { list, clock: { now: () => NOW }, settings: { signal: new AbortController().signal } };
  const passes = await passesProbation(cluster, workload, GRACE_MS, () => {});
  expect(asked).to.equal(looks.length);
  return passes;
}

const [old, young, down] = [{ age: 9 }, {}, { age: 9, ready: false }];
const cases = {
  "a container with a readiness probe, unseen": [true, { probes: { readinessProbe: {} }, looks: [] }],
  "a container with a startup probe, unseen": [true, { probes: { startupProbe: {} }, looks: [] }],
  "a Job, unseen": [true, { kind: "Job", looks: [] }],
  "an old container, at once": [true, { looks: [[old]] }],
  "a new container that keeps running": [true, { looks: [[young], [young]] }],
  "a container whose node's clock is a day ahead": [true, { looks: [[{ age: -86_400 }], [{ age: -86_400 }]] }],
  "pods that are leaving, ended or another's": [
    true,
    { looks: [[old, { ...down, deletionTimestamp: ago(1) }, { ...down, phase: "Failed" }, { ...down, owner: "x" }]] },
  ],
  "a new container that crashes": [false, { looks: [[young], [down]] }],
  "a new container that runs again by then": [false, { looks: [[young], [{ restartCount: 1 }]] }],
  "a crash after a start of which the kubelet told late": [false, { looks: [[{ age: 0.05 }], [down]] }],
  "a crash that the workload does not show yet": [false, { looks: [[down], [young]] }],
  "a pod that replaces another meanwhile": [false, { looks: [[young], [{ uid: "other" }]] }],
};

describe("the probation of containers without a readiness probe", () => {
  for (const [title, [passes, given]] of Object.entries(cases)) {
    it(`${passes ? "passes" : "does not pass"} ${title}`, async () => expect(await judge(given)).to.equal(passes));
  }
});
