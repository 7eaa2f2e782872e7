// A stand-in for the program of our runtime chart. Like a real one, it keeps a CA and a Lease in the runtime cluster, and
// registers a webhook with its pod's token. It serves nothing, so the webhook selects no object.
import { setTimeout as sleep } from "node:timers/promises";
import { createCa } from "../certificates.ts";
import { Client, runtime } from "../index.ts";
import { programOf } from "./charts.ts";

async function clientOf(garden, { spec }) {
  const volume = spec.template.spec.volumes?.find(({ name }) => name === "garden-kubeconfig");
  if (!volume) return garden;
  const { token } = await runtime.secretData(`garden/${volume.secret.secretName}`);
  return new Client({ server: garden.server, ca: garden.ca.crt, token });
}

async function register(garden, deployment) {
  const { name } = deployment.metadata;
  const metadata = { namespace: "garden", name: `ca-${name}`, labels: { "manager-identity": `${name}-webhook` } };
  if (!(await runtime.get("Secret", `garden/${metadata.name}`))) {
    const stringData = { "ca.crt": (await createCa(name)).crt };
    await runtime.create({ apiVersion: "v1", kind: "Secret", metadata, stringData });
  }
  const lease = { namespace: "garden", name: `${name}-leader` };
  await runtime.apply({ apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata: lease, spec: {} });
  const client = await clientOf(garden, deployment);
  const extension = name.replace(programOf(""), "");
  const owner = await client.request("GET", `/api/v1/namespaces/extension-${extension}`);
  const ownerReferences = [{ apiVersion: "v1", kind: "Namespace", name: owner.metadata.name, uid: owner.metadata.uid }];
  const webhook = {
    name: "validation.example.test",
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    objectSelector: { matchLabels: { never: "set" } },
    clientConfig: {
      url: `https://${name}.garden/validate`,
      caBundle: (await runtime.get("Secret", `garden/${metadata.name}`)).data["ca.crt"],
    },
  };
  await client.request(
    "PATCH",
    `/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/${name}?fieldManager=program&force=true`,
    {
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "ValidatingWebhookConfiguration",
      metadata: { name, ownerReferences },
      webhooks: [webhook],
    },
    { "content-type": "application/apply-patch+yaml" },
  );
}

/** Each revision of a Deployment of the chart registers once, when it has become available. Gives the function that stops this. */
export function startPrograms(garden) {
  const done = new Set();
  const revisionOf = ({ uid, annotations }) => `${uid} ${annotations["deployment.kubernetes.io/revision"]}`;
  let running = true;
  const loop = (async () => {
    for (; running; await sleep(100)) {
      const { items } = await runtime.request("GET", "/apis/apps/v1/namespaces/garden/deployments");
      const started = items.filter(
        ({ metadata, status }) => metadata.name.startsWith(programOf("")) && status.availableReplicas,
      );
      for (const deployment of started.filter(({ metadata }) => !done.has(revisionOf(metadata)))) {
        // The garden's authorizer may not know the new binding yet.
        await register(garden, deployment).then(
          () => done.add(revisionOf(deployment.metadata)),
          () => {},
        );
      }
    }
  })();
  return () => {
    running = false;
    return loop;
  };
}
