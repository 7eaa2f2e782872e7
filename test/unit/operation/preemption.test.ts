import { expect } from "chai";
import { LOWEST_SHOOT_PRIORITY } from "../../../src/gardener-api/index.ts";
import { JOB_PRIORITY_CLASS, ourPriorityClass } from "../../../src/components/gardener/etcd/jobs/priority.ts";
import { startsExtraPods } from "../../../src/operation/apply/preemption.ts";
import { remedyFor } from "../../../src/operation/waiting/remedy.ts";

const template = [{ path: ["spec", "template", "spec"] }];
const pods = (readyReplicas, more) => ({
  status: { replicas: readyReplicas, updatedReplicas: readyReplicas, readyReplicas, ...more },
});

describe("the pods of a change", () => {
  const cases = [
    ["a roll-out", "Deployment", { live: pods(1), fields: template }, true],
    ["more replicas", "Deployment", { live: pods(1), fields: [{ path: ["spec", "replicas"] }] }, true],
    ["a roll-out that an earlier run has left", "Deployment", { live: pods(1, { replicas: 2 }) }, true],
    ["a new workload", "Deployment", { isNew: true }, true],
    ["a restart of three members", "StatefulSet", { live: pods(3), fields: template }, true],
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

describe("the pods of etcd's Jobs", () => {
  it("rank below every pod of a Shoot, except in a restore", () => {
    expect(JOB_PRIORITY_CLASS.value).to.be.below(LOWEST_SHOOT_PRIORITY);
    for (const component of ["etcd-backup", "etcd-verify", "etcd-defrag"])
      expect(ourPriorityClass(component)).to.equal(JOB_PRIORITY_CLASS.metadata.name);
    expect(ourPriorityClass("etcd-restore")).to.equal("gardener-controlplane");
  });
});
