// Stand-ins for what a Seed needs of a cloud, and for every program that a gardenlet deploys but its resource manager.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createCa, issue } from "../bed/certificates.ts";
import { serve } from "../bed/gardener/serve.ts";
import { runtime, temporaryFolder } from "../bed/index.ts";
import { nodeAddress, pauseImage } from "../node/bed/layout.ts";

const PORT = 18443;
const REAL = /^registry\.example\.test\/|\/(gardenlet|resource-manager):/;

/** The chart of an extension that deploys one ConfigMap, in base64. */
export function standInChart() {
  const folder = temporaryFolder();
  mkdirSync(join(folder, "chart", "templates"), { recursive: true });
  writeFileSync(join(folder, "chart", "Chart.yaml"), "apiVersion: v2\nname: stand-in\nversion: 0.1.0\n");
  const note =
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: note, namespace: "{{ .Release.Namespace }}" }\ndata: { note: "{{ .Values.note }}" }\n';
  writeFileSync(join(folder, "chart", "templates", "note.yaml"), note);
  return execFileSync("tar", ["--create", "--gzip", "--mtime=@0", "--sort=name", "-C", folder, "chart"]).toString(
    "base64",
  );
}

function idle({ spec }) {
  const { serviceAccountName, tolerations, priorityClassName, priority, preemptionPolicy, restartPolicy } = spec;
  const containers = [{ name: spec.containers[0].name, image: pauseImage, imagePullPolicy: "Never" }];
  const kept = { serviceAccountName, tolerations, priorityClassName, priority, preemptionPolicy, restartPolicy };
  return [
    {
      op: "replace",
      path: "/spec",
      value: { ...kept, containers, automountServiceAccountToken: false, terminationGracePeriodSeconds: 1 },
    },
  ];
}

/** The patch that turns a pod into one that only waits, if the node lacks one of its images. */
export function idleUnlessReal(pod, furtherImages = []) {
  const isReal = ({ image }) => REAL.test(image) || furtherImages.includes(image);
  return pod.spec.containers.every(isReal) ? undefined : idle(pod);
}

async function patchNewPods(patchOf) {
  const ca = await createCa("stand-in");
  const { crt, key } = await issue(ca, { name: "stand-in", hosts: [nodeAddress] });
  const stop = await serve({ address: nodeAddress, port: PORT, cert: crt, key, connectionLifetime: 0 }, (_, body) => {
    const { apiVersion, kind, request } = JSON.parse(body);
    const steps = patchOf(request.object, request.namespace);
    const patch = steps && { patchType: "JSONPatch", patch: Buffer.from(JSON.stringify(steps)).toString("base64") };
    return [200, { apiVersion, kind, response: { uid: request.uid, allowed: true, ...patch } }];
  });
  const hook = {
    name: "idle.stand-in.test",
    clientConfig: { url: `https://${nodeAddress}:${PORT}/`, caBundle: Buffer.from(ca.crt).toString("base64") },
    rules: [{ operations: ["CREATE"], apiGroups: [""], apiVersions: ["v1"], resources: ["pods"] }],
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
  };
  // Webhooks are called in the order of their names, and this one must have the last word.
  await runtime.apply({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "MutatingWebhookConfiguration",
    metadata: { name: "zz-stand-in" },
    webhooks: [hook],
  });
  return stop;
}

const now = () => new Date().toISOString().replace(/\.\d+/, "");

function monitoring({ metadata: { generation: observedGeneration }, spec: { replicas = 1 }, status }) {
  const conditions = ["Available", "Reconciled"].map((type) => ({
    type,
    status: "True",
    observedGeneration,
    lastTransitionTime: now(),
  }));
  const counts = { replicas, availableReplicas: replicas, updatedReplicas: replicas, unavailableReplicas: 0 };
  return status?.conditions?.[0].observedGeneration !== observedGeneration && { ...counts, paused: false, conditions };
}

function extension({ metadata: { generation, annotations = {} }, status }) {
  const lastOperation = {
    type: "Reconcile",
    state: "Succeeded",
    progress: 100,
    description: "done",
    lastUpdateTime: now(),
  };
  const isAsked = status?.observedGeneration !== generation || "gardener.cloud/operation" in annotations;
  return isAsked && { observedGeneration: generation, lastOperation };
}

/** For `statuses`: gives each load balancer this `ingress`. */
export function balancerStatus(ingress) {
  const statusOf = ({ spec, status }) =>
    spec.type === "LoadBalancer" && !status.loadBalancer.ingress && { loadBalancer: { ingress: [ingress] } };
  return ["/api/v1", "services", statusOf];
}

export const MONITORING_STATUSES = [
  ["/apis/monitoring.coreos.com/v1", "prometheuses", monitoring],
  ["/apis/monitoring.coreos.com/v1", "alertmanagers", monitoring],
];

const STATUSES = [
  balancerStatus({ ip: "10.254.0.1" }),
  ...MONITORING_STATUSES,
  ["/apis/extensions.gardener.cloud/v1alpha1", "dnsrecords", extension],
  ["/apis/extensions.gardener.cloud/v1alpha1", "backupbuckets", extension],
];

async function writeStatuses(statuses) {
  const patch = (path, body) => runtime.raw("PATCH", path, body, { "content-type": "application/merge-patch+json" });
  for (const [api, plural, statusOf] of statuses) {
    for (const object of (await runtime.raw("GET", `${api}/${plural}`)).body.items ?? []) {
      const { namespace, name } = object.metadata;
      const path = `${api}${namespace ? `/namespaces/${namespace}` : ""}/${plural}/${name}`;
      const status = statusOf(object);
      if (status && statusOf === extension)
        await patch(path, { metadata: { annotations: { "gardener.cloud/operation": null } } });
      if (status) await patch(`${path}/status`, { status });
    }
  }
}

/**
 * Gives the function that stops them. `patchOf(pod, namespace)` may give a JSON patch for a new pod. Each row of
 * `statuses` has an API's path, a resource, and a function that may give a new status for an object.
 */
export async function startSurroundings({ patchOf = (pod) => idleUnlessReal(pod), statuses = STATUSES } = {}) {
  const stopHook = await patchNewPods(patchOf);
  let running = true;
  const loop = (async () => {
    for (; running; await sleep(1000)) await writeStatuses(statuses).catch(() => {});
  })();
  return async () => {
    running = false;
    await loop;
    await stopHook({ graceful: false });
  };
}
