// A stand-in for a platform's policies: a real mutating webhook, on loopback.
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { expect } from "chai";
import { createCa, issue } from "../../bed/certificates.ts";
import { eventually } from "../../bed/index.ts";

const PROBE = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "probe" } };

/** Registers `policies`, which maps a kind to a function that changes the object in place. Gives a function that ends it. */
export async function admit(cluster, policies) {
  const ca = await createCa("platform");
  const { crt, key } = await issue(ca, { name: "platform", hosts: ["127.0.0.1"] });
  const server = createServer({ cert: crt, key }, async (request, response) => {
    const { apiVersion, kind, request: review } = await json(request);
    const { object, uid } = review;
    if (object.metadata.name === PROBE.metadata.name) object.data = { admitted: "yes" };
    else policies[object.kind]?.(object);
    const patch = Object.entries(object).map(([field, value]) => ({ op: "add", path: `/${field}`, value }));
    const answer = { uid, allowed: true, patchType: "JSONPatch", patch: btoa(JSON.stringify(patch)) };
    response.setHeader("content-type", "application/json").end(JSON.stringify({ apiVersion, kind, response: answer }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));

  const resources = [...new Set([PROBE.kind, ...Object.keys(policies)])].map((kind) => `${kind.toLowerCase()}s`);
  const webhook = {
    name: "policies.platform.test",
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(ca.crt) },
    rules: [{ operations: ["CREATE", "UPDATE"], apiGroups: ["*"], apiVersions: ["*"], resources }],
  };
  const kind = "MutatingWebhookConfiguration";
  const apiVersion = "admissionregistration.k8s.io/v1";
  await cluster.apply({ apiVersion, kind, metadata: { name: "platform" }, webhooks: [webhook] });
  await eventually(async () => {
    const { data } = await cluster.request("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", PROBE);
    return expect(data).to.deep.equal({ admitted: "yes" });
  });
  return async () => {
    await cluster.delete(kind, "platform");
    server.close().closeAllConnections();
  };
}

function addOnce(holder, list, item, key = "name") {
  if (!holder[list]?.some((other) => other[key] === item[key])) holder[list] = [...(holder[list] ?? []), item];
}

/** What managed clusters, meshes and policy engines do to a workload. */
export function adjustWorkload({ spec: { template } }) {
  const { spec: pod, metadata } = template;
  // This one differs each time, so that any write restarts the pods.
  metadata.annotations = { ...metadata.annotations, "platform.test/admitted": String(performance.now()) };
  addOnce(pod, "containers", { name: "mesh", image: "mesh.test/proxy:1" });
  addOnce(pod, "volumes", { name: "trust", emptyDir: {} });
  addOnce(pod, "tolerations", { key: "platform.test/spot", operator: "Exists" }, "key");
  addOnce(pod, "imagePullSecrets", { name: "mirror" });
  delete pod.securityContext?.fsGroup;
  for (const container of pod.containers) {
    container.image = container.image.replace(/^[^/]+/, "mirror.test");
    container.imagePullPolicy = "Always";
    container.resources = { requests: { cpu: "750m", memory: "2Gi", "ephemeral-storage": "1Gi" } };
    addOnce(container, "env", { name: "REGION", value: "here" });
    for (const mountPath of ["/etc/one", "/etc/two"])
      addOnce(container, "volumeMounts", { name: "trust", mountPath }, "mountPath");
  }
}
