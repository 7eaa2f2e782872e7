import { createCa, issue } from "../../bed/certificates.ts";
import { serve } from "../../bed/gardener/serve.ts";
import { eventually, runtime } from "../../bed/index.ts";
import { images, tryPod } from "./workloads.ts";

const address = "127.0.0.1";
const port = 18443;
const base64 = (text) => Buffer.from(text).toString("base64");

/** A webhook that points the pods of one namespace at a mirror. Gives the function that stops it. */
export async function mirrorImages(namespace) {
  const ca = await createCa("mirror");
  const { crt, key } = await issue(ca, { name: "mirror", hosts: [address] });
  const patch = base64(JSON.stringify([{ op: "replace", path: "/spec/containers/0/image", value: images.mirrored }]));
  const stop = await serve({ address, port, cert: crt, key }, (_, body) => {
    const { apiVersion, kind, request } = JSON.parse(body);
    return [200, { apiVersion, kind, response: { uid: request.uid, allowed: true, patchType: "JSONPatch", patch } }];
  });
  await runtime.create({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "MutatingWebhookConfiguration",
    metadata: { name: "mirror" },
    webhooks: [
      {
        name: "mirror.example.test",
        clientConfig: { url: `https://${address}:${port}`, caBundle: base64(ca.crt) },
        namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
        rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], operations: ["CREATE"] }],
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        timeoutSeconds: 30,
      },
    ],
  });
  await eventually(async () => (await tryPod(namespace)).body.spec.containers[0].image === images.mirrored);
  return () => stop({ graceful: false });
}
