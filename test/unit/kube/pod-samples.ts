// Workloads, pods and events, with only the fields that a diagnosis reads.
export const time = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString().replace(".000", "");
const revision = (number) => ({ "deployment.kubernetes.io/revision": number });

export const workload = (kind, { metadata, spec, status } = {}) => ({
  kind,
  metadata: { name: "app", uid: "app", generation: 2, annotations: revision("2"), ...metadata },
  spec: { ...spec },
  status: { observedGeneration: 2, replicas: 2, updatedReplicas: 1, ...status },
});

export const replicaSet = (hash, number, conditions = []) => ({
  metadata: { name: `app-${hash}`, annotations: revision(number), ownerReferences: [{ uid: "app" }] },
  status: { conditions },
});

export const pod = (status, { hash = "new", metadata, spec } = {}) => ({
  metadata: { name: "p", uid: "p", ownerReferences: [{ kind: "ReplicaSet", name: `app-${hash}` }], ...metadata },
  spec: {
    nodeName: "node",
    containers: [],
    volumes: [{ secret: { secretName: "absent" } }, { persistentVolumeClaim: { claimName: "data" } }],
    ...spec,
  },
  status,
});

export const container = (state, more) => ({ containerStatuses: [{ name: "main", restartCount: 0, state, ...more }] });
export const waiting = (reason, message) => container({ waiting: { reason, message } });
export const ended = { exitCode: 1, reason: "Error", startedAt: time(1), finishedAt: time(20), message: "its output" };
export const backingOff = container(
  { waiting: { reason: "CrashLoopBackOff" } },
  { restartCount: 2, lastState: { terminated: ended } },
);

export const event = (second, reason, message, involvedObject = { uid: "p", fieldPath: "spec.containers{main}" }) => ({
  involvedObject,
  reason,
  message,
  lastTimestamp: time(second),
});

export const evidence = (more) => ({
  workload: workload("Deployment"),
  pods: [],
  replicaSets: [replicaSet("old", "1"), replicaSet("new", "2")],
  events: [],
  missing: [],
  autoscaled: false,
  ...more,
});
