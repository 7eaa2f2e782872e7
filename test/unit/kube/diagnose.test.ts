// The messages are those of Kubernetes 1.34. Those of autoscalers and CSI drivers are made up, with their real reasons.
import { expect } from "chai";
import { troublesOf } from "../../../src/kube/workloads/diagnose.ts";
import {
  backingOff,
  container,
  ended,
  event,
  evidence,
  pod,
  replicaSet,
  time,
  waiting,
  workload,
} from "./pod-samples.ts";

/** `expected` is the start of "kind outlook[ retrying][ former]: reason" for the first trouble. */
function table(title, rows) {
  describe(title, () => {
    for (const [name, given, expected] of rows) {
      it(`${name}: ${expected?.split(":")[0] ?? "no trouble"}`, () => {
        const [first] = troublesOf(evidence(given));
        const marks = [first?.kind, first?.outlook, first?.retrying && "retrying", first?.former].filter(Boolean);
        expect(first && `${marks.join(" ")}: ${first.reason}`.slice(0, expected?.length)).to.equal(expected);
      });
    }
  });
}

const unplaced = (message, ...events) => {
  const condition = { type: "PodScheduled", status: "False", reason: "Unschedulable", message };
  return { pods: [pod({ conditions: message ? [condition] : [] }, { spec: { nodeName: undefined } })], events };
};
const cpu =
  "0/1 nodes are available: 1 Insufficient cpu. no new claims to deallocate, preemption: 0/1 nodes are available";
const unbound = "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found";
const ofClaim = (reason, message) => event(1, reason, message, { kind: "PersistentVolumeClaim", name: "data" });
const noClass = ofClaim("ProvisioningFailed", 'storageclass.storage.k8s.io "nope" not found');
const ordered = event(1, "TriggeredScaleUp", "1->2");
const declined = event(2, "NotTriggerScaleUp", "max size");
const leaving = pod({}, { hash: "old", metadata: { deletionTimestamp: time(1) } });

table("a pod without a node", [
  ["too large", unplaced(cpu), "schedule stuck: Unschedulable: 0/1 nodes are available: 1 Insufficient cpu."],
  ["for which a node is ordered", unplaced(cpu, ordered), "schedule slow:"],
  ["which Karpenter has nominated", unplaced(cpu, event(1, "Nominated", "nodeclaim/a")), "schedule slow:"],
  ["which the autoscaler has given up", { ...unplaced(cpu, ordered, declined), autoscaled: true }, "schedule stuck:"],
  ["beside a silent autoscaler", { ...unplaced(cpu), autoscaled: true }, "schedule unsure:"],
  ["whose events may not be read", { ...unplaced(cpu), events: undefined }, "schedule unsure:"],
  ["in a cluster that has none yet", unplaced("no nodes available to schedule pods"), "schedule unsure:"],
  ["while an old pod leaves", { pods: [...unplaced(cpu).pods, leaving] }, "schedule slow:"],
  ["whose claim has no class", unplaced(unbound, noClass), "claim stuck: claim data is not bound: ProvisioningFailed"],
  ["whose claim fails on the chosen node", unplaced(undefined, noClass), "claim stuck:"],
  ["whose volume is being made", unplaced(unbound, ofClaim("ExternalProvisioning", "Waiting")), "claim unsure:"],
  ["whose provisioner is slow", unplaced(unbound, ofClaim("ProvisioningFailed", "DeadlineExceeded")), "claim unsure:"],
  [
    "whose claim is missing",
    unplaced('0/1 nodes are available: persistentvolumeclaim "data" not found.'),
    "claim stuck:",
  ],
  ["that is new", unplaced(undefined), undefined],
]);

const withPod = (status, ...events) => ({ pods: [pod(status)], events });
const creating = waiting("ContainerCreating");
const notFound = event(1, "FailedMount", 'MountVolume.SetUp failed for volume "x" : secret "absent" not found');
const noKey = event(1, "FailedMount", "MountVolume.SetUp failed: references non-existent secret key: a");
const missing = [{ kind: "Secret", namespace: "garden", name: "absent" }];
const pulling = (second) => event(second, "Pulling", 'Pulling image "a"');
const pullFailed = event(5, "Failed", 'Failed to pull image "a": not found');
const pullBackOff = waiting("ImagePullBackOff", 'Back-off pulling image "a"');
const running = (more) => container({ running: { startedAt: time(21) } }, more);
const restarted = running({ restartCount: 1, lastState: { terminated: ended } });
const probe = (second, type, answer) => event(second, "Unhealthy", `${type} probe failed: ${answer}`);
const killing = (second) => event(second, "Killing", "Container main failed liveness probe, will be restarted");

table("a pod on a node", [
  [
    "whose kubelet is silent",
    withPod({ phase: "Pending" }),
    "node slow: the kubelet of node has not reported the pod's status",
  ],
  ["whose kubelet is setting it up", withPod(creating), undefined],
  ["whose Secret is missing", { ...withPod(creating, notFound), missing }, "volume stuck: FailedMount: MountVolume"],
  [
    "the same without events",
    { ...withPod(creating), events: undefined, missing },
    "volume stuck: Secret/garden/absent",
  ],
  ["whose Secret has come since", withPod(creating, notFound), undefined],
  ["whose Secret lacks a key", withPod(creating, noKey), "volume stuck:"],
  ["that pulls after a failed mount", withPod(creating, noKey, pulling(2)), "image slow: Pulling"],
  ["whose disk is still elsewhere", withPod(creating, event(1, "FailedAttachVolume", "Multi-Attach")), "volume slow:"],
  [
    "whose image is missing",
    withPod(pullBackOff, pulling(5), pullFailed),
    "image stuck: ImagePullBackOff: Failed to pull",
  ],
  ["the same without events", withPod(pullBackOff), "image stuck: ImagePullBackOff: Back-off"],
  ["that pulls again", withPod(pullBackOff, pullFailed, pulling(15)), "image stuck retrying:"],
  [
    "with a bad variable",
    withPod(waiting("CreateContainerConfigError", "no key")),
    "start stuck: CreateContainerConfig",
  ],
  [
    "whose command does not exist",
    withPod(container({ terminated: { exitCode: 128, reason: "StartError", message: "no such file" } })),
    "start stuck: StartError: no such file",
  ],
  ["that crashes", withPod(backingOff), "crash stuck: CrashLoopBackOff: exit code 1 (Error), 2 restarts"],
  ["whose crash made a probe fail", withPod(restarted, probe(19, "Liveness", "reset")), "crash stuck retrying:"],
  [
    "that a probe has stopped",
    withPod(restarted, probe(19, "Liveness", "refused"), killing(19)),
    "probe stuck retrying: stopped by the kubelet, 1 restart: Liveness probe failed: refused",
  ],
  [
    "that was killed, as only its probe's event tells",
    withPod(container({ terminated: { ...ended, exitCode: 137 } }), probe(0, "Liveness", "refused")),
    "probe stuck:",
  ],
  ["that crashes after that", withPod(backingOff, probe(0, "Liveness", "refused"), killing(0)), "crash stuck:"],
  ["that is warming up", withPod(running(), probe(30, "Readiness", "statuscode: 500")), "unready slow: Readiness"],
  ["that is asked a wrong path", withPod(running(), probe(30, "Readiness", "statuscode: 404")), "probe stuck:"],
  ["that is ready after a crash", withPod(running({ ready: true, lastState: { terminated: ended } })), undefined],
  ["that was evicted", withPod({ phase: "Failed", ...container({ terminated: ended }) }), undefined],
]);

const quota = (hash) => ({
  type: "ReplicaFailure",
  status: "True",
  reason: "FailedCreate",
  message: `pods "app-${hash}-x" is forbidden: exceeded quota`,
});
const progress = (hash, second) => ({
  type: "Progressing",
  message: `ReplicaSet "app-${hash}" is progressing.`,
  lastUpdateTime: time(second),
});
/** Written at second 10, by a user who may not list ReplicaSets. */
const unlisted = (conditions, status) => ({
  workload: workload("Deployment", {
    metadata: { managedFields: [{ time: time(10) }] },
    status: { conditions, ...status },
  }),
  replicaSets: undefined,
});
const [crashing, crashingOld] = ["new", "old"].map((hash) => ({ pods: [pod(backingOff, { hash })] }));
const labelled = (labels) => ({ pods: [pod(backingOff, { metadata: { labels } })] });
const statefulSet = (podManagementPolicy) => ({
  workload: workload("StatefulSet", { spec: { podManagementPolicy }, status: { updateRevision: "2" } }),
});
const daemonSet = {
  workload: workload("DaemonSet", { metadata: { annotations: { "deprecated.daemonset.template.generation": "2" } } }),
};
const created = (second, reason) => event(second, reason, "violates PodSecurity", { uid: "app" });
const failedAttempt = pod(
  { phase: "Failed", ...container({ terminated: ended }) },
  { metadata: { creationTimestamp: time(0) } },
);
const nextAttempt = pod(creating, { metadata: { creationTimestamp: time(30) } });

table("the present roll-out", [
  ["an old pod crashes", crashingOld, "crash stuck leaving:"],
  [
    "the change is not observed",
    { ...crashing, workload: workload("Deployment", { metadata: { generation: 3 } }) },
    "crash stuck leaving:",
  ],
  ["the condition names the pod's owner", { ...crashing, ...unlisted([progress("new", 10)]) }, "crash stuck:"],
  ["it names another", { ...crashingOld, ...unlisted([progress("new", 10)]) }, "crash stuck leaving:"],
  ["it is older than the change", { ...crashingOld, ...unlisted([progress("old", 9)]) }, "crash stuck leaving:"],
  ["all pods are updated", { ...crashing, ...unlisted([progress("new", 9)], { replicas: 1 }) }, "crash stuck:"],
  ["a quota is used up", { replicaSets: [replicaSet("new", "2", [quota("new")])] }, "create stuck: FailedCreate: pods"],
  [
    "it was for an earlier one",
    { replicaSets: [replicaSet("old", "1", [quota("old")]), replicaSet("new", "2")] },
    undefined,
  ],
  ["only the Deployment tells of it", unlisted([progress("new", 10), quota("new")]), "create stuck:"],
  ["it tells of an earlier one", { ...withPod(creating), ...unlisted([progress("new", 10), quota("old")]) }, undefined],
  [
    "a StatefulSet's new pod crashes",
    { ...statefulSet("OrderedReady"), ...labelled({ "controller-revision-hash": "2" }) },
    "crash stuck:",
  ],
  ["its old pod crashes", { ...statefulSet("OrderedReady"), ...crashing }, "crash stuck blocking:"],
  ["the same in parallel", { ...statefulSet("Parallel"), ...crashing }, "crash stuck leaving:"],
  ["its pod is refused", { ...statefulSet("Parallel"), events: [created(1, "FailedCreate")] }, "create stuck:"],
  [
    "and then let in",
    { ...statefulSet("Parallel"), events: [created(1, "FailedCreate"), created(2, "SuccessfulCreate")] },
    undefined,
  ],
  ["a DaemonSet's new pod crashes", { ...daemonSet, ...labelled({ "pod-template-generation": "2" }) }, "crash stuck:"],
  ["its old pod crashes", { ...daemonSet, ...labelled({ "pod-template-generation": "1" }) }, "crash stuck leaving:"],
  ["a Job's attempt has failed", { workload: workload("Job"), pods: [failedAttempt] }, "crash stuck:"],
  ["it tries again", { workload: workload("Job"), pods: [nextAttempt, failedAttempt] }, "crash stuck retrying:"],
]);
