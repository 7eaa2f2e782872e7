import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "chai";
import { eventually, reset, runtime, startGroundwork, temporaryFolder } from "../../bed/index.ts";
import { grant } from "../../bed/rbac.ts";
import { input as proxyInput } from "../../cluster/cluster-proxy/hub.ts";
import { loadProxy } from "../bed/cluster-proxy.ts";
import { inTime } from "../scenario.ts";
import { mirrorImages } from "./mirror.ts";
import { deploy, GRACE_MS, images, loadShell, mounting, namespaceFor, tryPod, waitFor } from "./workloads.ts";

const crashing = { neverReady: true, script: "echo starting; echo 'Error: unknown flag: --nope'; echo Usage:; exit 1" };
const withoutSecret = mounting({ secret: { secretName: "absent" } });
const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } }, storageClassName: "nope" };
const probe = (...command) => ({ exec: { command }, periodSeconds: 1, timeoutSeconds: 60, failureThreshold: 1 });
const restricted = { "pod-security.kubernetes.io/enforce": "restricted" };
const conditionOf = async (namespace, type) =>
  (await runtime.get("Deployment", `${namespace}/app`)).status.conditions?.find((each) => each.type === type);

function expectFailure({ kind, message, progress }, ...causes) {
  expect(kind, message).to.equal("failed");
  expect(message.split("\n"), message).to.have.length.below(10);
  for (const cause of causes) expect([...progress, message].join("\n").split(cause), message).to.have.length(2);
}

/** A user who may follow a roll-out, and read no event, log or ReplicaSet. */
async function withFewRights(namespace) {
  const rules = [
    {
      apiGroups: ["", "apps"],
      resources: ["deployments", "pods", "secrets", "configmaps"],
      verbs: ["get", "list", "watch"],
    },
  ];
  await grant(runtime, namespace, rules, namespace);
  return runtime.kubeconfigFor(namespace);
}

const fails =
  (workload, ...causes) =>
  async (namespace) =>
    expectFailure(await waitFor(await deploy(namespace, workload)), ...causes);

const scenarios = {
  "names a missing volume": fails(
    withoutSecret,
    'FailedMount: MountVolume.SetUp failed for volume "x" : secret "absent" not found',
  ),
  "names an image that cannot be pulled": fails(
    { container: { image: "absent.invalid/app:1" } },
    "container main",
    "lookup absent.invalid",
  ),
  "names what a pod without a node lacks": fails(
    { container: { resources: { requests: { cpu: "5000" } } } },
    "Insufficient cpu",
  ),
  async "names the probe for which a container is stopped"(namespace) {
    const livenessProbe = probe("sh", "-c", "sleep 2; echo not well; exit 1");
    const object = await deploy(namespace, { neverReady: true, container: { livenessProbe } });
    // A busy kubelet's events come later than the short grace of these tests allows.
    const events = () => runtime.list("Event", { namespace });
    await inTime(async () => (await events()).some(({ message }) => message.startsWith("Liveness probe failed")));
    expectFailure(await waitFor(object), "Liveness probe failed: not well");
  },
  "names a probe that cannot work": fails(
    { container: { readinessProbe: probe("nope") } },
    "Readiness probe",
    "executable file not found",
  ),
  "names the claim of a StatefulSet that is not bound": fails(
    { kind: "StatefulSet", spec: { volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim }] } },
    "claim data-app-0 is not bound",
    '"nope" not found',
  ),
  ...Object.fromEntries(
    ["StatefulSet", "DaemonSet", "Job"].map((kind) => [
      `picks the cause from the log of a ${kind}`,
      fails({ kind, ...crashing }, "| Error: unknown flag: --nope"),
    ]),
  ),

  async "names the policy that refuses a Job's pod"(namespace) {
    await runtime.patch("Namespace", namespace, { metadata: { labels: restricted } });
    await eventually(async () => (await tryPod(namespace)).status === 403);
    await fails({ kind: "Job" }, 'violates PodSecurity "restricted:latest"')(namespace);
  },

  async "names the quota that refuses a pod"(namespace) {
    const hard = { pods: "0" };
    await runtime.create({
      apiVersion: "v1",
      kind: "ResourceQuota",
      metadata: { name: "none", namespace },
      spec: { hard },
    });
    await runtime.status("ResourceQuota", `${namespace}/none`, { hard, used: hard });
    await eventually(async () => (await tryPod(namespace)).status === 403);
    await fails({}, "exceeded quota: none")(namespace);
  },

  async "masks a Secret that only the pod reads"(namespace) {
    await runtime.putSecret(`${namespace}/own`, { password: "correct horse" });
    const env = [{ name: "P", valueFrom: { secretKeyRef: { name: "own", key: "password" } } }];
    const container = { env, terminationMessagePolicy: "FallbackToLogsOnError" };
    const result = await waitFor(
      await deploy(namespace, { script: 'echo "Error: $P is wrong"; exit 1', neverReady: true, container }),
    );
    expectFailure(result, "Error: *** is wrong");
    expect(JSON.stringify(result)).not.to.include("horse");
  },

  async "knows a new pod whose image a policy has rewritten, also with few rights"(namespace) {
    const stop = await mirrorImages(namespace);
    expect((await waitFor(await deploy(namespace, {}))).kind).to.equal("ready");
    const changed = await deploy(namespace, {
      ...crashing,
      container: { terminationMessagePolicy: "FallbackToLogsOnError" },
    });
    const results = await Promise.all([waitFor(changed), waitFor(changed, await withFewRights(namespace))]).finally(
      stop,
    );
    for (const result of results) expectFailure(result, "| Error: unknown flag: --nope");
    const pods = await runtime.list("Pod", { namespace });
    expect(pods.map(({ spec }) => spec.containers[0].image)).to.deep.equal([images.mirrored, images.mirrored]);
  },

  async "names a missing volume without events"(namespace) {
    const result = await waitFor(await deploy(namespace, withoutSecret), await withFewRights(namespace));
    expectFailure(result, `Secret/${namespace}/absent does not exist`);
  },

  async "counts neither an earlier progress deadline nor a mount that is repaired"(namespace) {
    await deploy(namespace, { ...withoutSecret, spec: { progressDeadlineSeconds: 1 } });
    await eventually(async () => (await runtime.get("Deployment", `${namespace}/app`)).status.updatedReplicas === 1);
    await eventually(async () => (await conditionOf(namespace, "Progressing"))?.reason === "ProgressDeadlineExceeded");
    const again = await deploy(namespace, withoutSecret);
    const result = await waitFor(again);
    expectFailure(result, "FailedMount");
    expect(JSON.stringify(result)).not.to.include("ProgressDeadlineExceeded");
    expect(await conditionOf(namespace, "Progressing")).to.include({ reason: "ProgressDeadlineExceeded" });

    await runtime.putSecret(`${namespace}/absent`, { a: "b" });
    expect(await waitFor(again)).to.include({ kind: "ready", message: "" });
  },

  async "sees the crash of a program that has no readiness probe, and so has passed for ready"() {
    const standIn = join(temporaryFolder(), "server");
    writeFileSync(standIn, "#!/bin/sh\nsleep 3; exit 1\n", { mode: 0o755 });
    await loadProxy({ "/bin/sh": "/bin/sh", "/bin/sleep": "/bin/sleep", "/proxy-server": standIn });
    // A probation that even the busiest kubelet does not outlast. The other cases show where a crash leads.
    const env = { GROUNDWORK_POD_GRACE_SECONDS: "1200" };
    const run = startGroundwork("reconcile", { ...proxyInput({ server: { replicas: 1 } }), env });
    await inTime(() => run.exited || run.stderr.includes("a pod has crashed"));
    expect(run.exited, run.stderr).to.equal(false);
    run.signal();
  },

  async "bears a program that is slow to turn ready"(namespace) {
    const { pod, container } = mounting({ emptyDir: {} });
    const readinessProbe = probe("sh", "-c", "test -e /x/ready");
    const script = `sleep ${(4 * GRACE_MS) / 1000}; : >/x/ready; sleep 900`;
    const result = await waitFor(await deploy(namespace, { script, pod, container: { ...container, readinessProbe } }));
    expect(result).to.include({ kind: "ready", message: "" });
  },

  async "bears a pod for which an autoscaler has ordered a node"(namespace) {
    const object = await deploy(namespace, { pod: { nodeSelector: { pool: "new" } } });
    const { metadata } = await eventually(async () => (await runtime.list("Pod", { namespace }))[0]);
    await runtime.create({
      apiVersion: "v1",
      kind: "Event",
      metadata: { name: "scale-up", namespace },
      involvedObject: { kind: "Pod", namespace, name: metadata.name, uid: metadata.uid },
      reason: "TriggeredScaleUp",
      message: "a stand-in for the cluster autoscaler",
    });
    const waiting = waitFor(object);
    await sleep(4 * GRACE_MS);
    const [node] = await runtime.list("Node");
    await runtime.patch("Node", node.metadata.name, { metadata: { labels: { pool: "new" } } });
    const result = await waiting.finally(() =>
      runtime.patch("Node", node.metadata.name, { metadata: { labels: { pool: null } } }),
    );
    expect(result).to.include({ kind: "ready", message: "" });
  },
};

describe("a wait for real pods", () => {
  const outcomes = new Map();
  before(async () => {
    await reset();
    await loadShell();
    for (const [index, [title, scenario]] of Object.entries(scenarios).entries()) {
      const outcome = namespaceFor(`case-${index}`).then(() => scenario(`case-${index}`));
      // All run side by side, and each test takes up its own outcome.
      outcome.catch(() => {});
      outcomes.set(title, outcome);
    }
  });
  for (const title of Object.keys(scenarios)) it(title, () => outcomes.get(title));
});
