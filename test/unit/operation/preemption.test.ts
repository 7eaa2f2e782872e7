import { expect } from "chai";
import { LOWEST_SHOOT_PRIORITY } from "../../../src/gardener-api/index.ts";
import { JOB_PRIORITY_CLASS, ourPriorityClass } from "../../../src/components/gardener/etcd/jobs/priority.ts";
import { startsExtraPods } from "../../../src/operation/apply/preemption.ts";
import { isDown } from "../../../src/operation/apply/waiting-pods.ts";
import { remedyFor } from "../../../src/operation/waiting/remedy.ts";

const template = [{ path: ["spec", "template", "spec"] }];
const memory = (before, after) => [{ path: ["spec", "template", "resources", "requests", "memory"], before, after }];
const pods = (readyReplicas, more) => ({
  status: { replicas: readyReplicas, updatedReplicas: readyReplicas, readyReplicas, ...more },
});

describe("the pods of a change", () => {
  const cases = [
    ["a roll-out", "Deployment", { live: pods(1), fields: template }, true],
    ["more replicas", "Deployment", { live: pods(1), fields: [{ path: ["spec", "replicas"] }] }, true],
    ["a roll-out that an earlier run has left", "Deployment", { live: pods(1, { replicas: 2 }) }, true],
    ["a new workload", "Deployment", { isNew: true }, true],
    ["three members that ask for more", "StatefulSet", { live: pods(3), fields: memory("1Gi", "2Gi") }, true],
    ["members that get their first requests", "StatefulSet", { live: pods(3), fields: memory(undefined, {}) }, true],
    ["members that an earlier run has left", "StatefulSet", { live: pods(2, { replicas: 3 }), fields: template }, true],
    ["a restart of three members in their own room", "StatefulSet", { live: pods(3), fields: template }, false],
    ["taking a raise back", "StatefulSet", { live: pods(2, { replicas: 3 }), fields: memory("2Gi", "1Gi") }, false],
    ["a new label", "Deployment", { live: pods(1), fields: [{ path: ["metadata", "labels"] }] }, false],
    ["a workload that was lost", "Deployment", {}, false],
    ["the repair of a workload that is down", "Deployment", { live: pods(0), fields: template }, false],
    ["a restart of the only member", "StatefulSet", { live: pods(1), fields: template }, false],
  ];
  for (const [title, kind, change, expected] of cases) {
    it(`${expected ? "wait for room" : "may evict"} for ${title}`, () => {
      const desired = { object: { kind, spec: {} } };
      expect(startsExtraPods({ desired, fields: [], isNew: false, ...change })).to.equal(expected);
    });
  }

  it("name the room that they need", () => {
    const pod = {
      spec: { preemptionPolicy: "Never", containers: [{ resources: { requests: { cpu: "250m", memory: "1Gi" } } }] },
      status: { conditions: [{ type: "PodScheduled", status: "False", message: "1 Insufficient cpu." }] },
    };
    expect(remedyFor({ kind: "schedule", outlook: "unsure", reason: "", pod }, [])).to.include(
      "It needs cpu 250m and memory 1Gi on one node",
    );
  });
});

describe("a workload without a ready pod", () => {
  const deployment = (revision, reason) => ({
    kind: "Deployment",
    metadata: { annotations: { "deployment.kubernetes.io/revision": revision } },
    status: { conditions: [{ type: "Progressing", reason }] },
  });

  it("is down unless its first roll-out still waits", () => {
    expect(isDown(deployment("1", "NewReplicaSetAvailable"))).to.equal(true);
    expect(isDown(deployment("2", "ReplicaSetUpdated"))).to.equal(true);
    expect(isDown(deployment("1", "ProgressDeadlineExceeded"))).to.equal(false);
  });
});

describe("the pods of etcd's Jobs", () => {
  it("rank below every pod of a Shoot, except in a restore", () => {
    expect(JOB_PRIORITY_CLASS.value).to.be.below(LOWEST_SHOOT_PRIORITY);
    for (const component of ["etcd-backup", "etcd-verify", "etcd-defrag"])
      expect(ourPriorityClass(component)).to.equal(JOB_PRIORITY_CLASS.metadata.name);
    expect(ourPriorityClass("etcd-restore")).to.equal("gardener-controlplane");
  });
});
