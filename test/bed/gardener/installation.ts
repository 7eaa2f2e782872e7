// Running Groundwork for Gardener, and what users can see of the result.
import { expect } from "chai";
import { eventually, groundwork, isRunEvent, runtime, startGroundwork, succeed } from "../index.ts";
import { gardenerDescriptor, gardenerImports, roles } from "./index.ts";

export const workloads = roles.map((role) => `gardener-${role}`);

/** The environment for a run whose pods are meant to fail. It makes the run give up on the pods after one second. */
export const impatient = { GROUNDWORK_POD_GRACE_SECONDS: "1" };

/**
 * Groundwork's three ways to run, for one topology and version. Each takes `(args, more, { tags, env })`, where `more`
 * is merged into the smallest imports and `tags` is for `gardenerDescriptor`.
 */
export function runner(topology, { version } = {}) {
  const input = (more, { tags, env } = {}) => ({
    imports: gardenerImports(topology, more),
    descriptor: gardenerDescriptor(version, tags),
    env,
  });
  return {
    succeed: (args, more, options) => succeed(args, input(more, options)),
    attempt: (args, more, options) => groundwork(args, input(more, options)),
    start: (args, more, options) => startGroundwork(args, input(more, options)),
  };
}

/** Gardener's APIServices in this cluster. */
export async function apiServices(cluster) {
  return (await cluster.list("APIService")).filter(({ spec }) => spec.group?.endsWith(".gardener.cloud"));
}

/** All validating and mutating webhook configurations of the cluster. */
export async function webhookConfigurations(cluster) {
  return (
    await Promise.all(["Validating", "Mutating"].map((type) => cluster.list(`${type}WebhookConfiguration`)))
  ).flat();
}

/** The names of the pods that are not being deleted. */
export async function podNames(role) {
  const all = await runtime.list("Pod", { namespace: "garden", labelSelector: role ? `role=${role}` : "app=gardener" });
  return all.filter(({ metadata }) => !metadata.deletionTimestamp).map(({ metadata }) => metadata.name);
}

/** Checks what exit code 0 promises. It does not wait, because all of this must hold as soon as Groundwork ends. */
export async function expectServing({ cluster }) {
  for (const name of workloads) {
    const { metadata, spec, status } = await runtime.get("Deployment", `garden/${name}`);
    const all = spec.replicas;
    expect(status, name).to.include({
      observedGeneration: metadata.generation,
      replicas: all,
      updatedReplicas: all,
      availableReplicas: all,
    });
  }
  const services = await apiServices(cluster);
  expect(services).to.have.length.at.least(5);
  for (const { metadata, status } of services)
    expect(status.conditions[0], metadata.name).to.include({ type: "Available", status: "True" });
  await cluster.request("GET", "/apis/core.gardener.cloud/v1beta1/seeds");
  expect(await webhookConfigurations(cluster)).to.have.length(2);
}

/** Tries to create a ConfigMap that only the admission controller refuses, and gives the answer. */
export function tryRestricted(cluster) {
  const metadata = { name: "restricted", labels: { "gardener.cloud/update-restriction": "true" } };
  return cluster.raw("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", { metadata });
}

/** Waits until the garden's API server reaches and trusts the admission controller. */
export function expectWebhooksAnswer({ cluster }) {
  return eventually(async () => {
    const { body } = await tryRestricted(cluster);
    return expect(body.message).to.match(/admission webhook "update-restriction.gardener.cloud" denied/);
  });
}

/**
 * The objects that the writes created and that still exist, as `resource/name`. Events are left out, since they expire.
 */
export async function survivors(writes) {
  const created = writes.filter((write) => write.code === 201 && !write.subresource && !isRunEvent(write));
  const found = await Promise.all(
    created.map(async ({ cluster, verb, uri, resource, name }) => {
      const { status } = await cluster.raw("GET", uri.split("?")[0] + (verb === "create" ? `/${name}` : ""));
      return status === 200 ? [`${resource}/${name}`] : [];
    }),
  );
  return [...new Set(found.flat())].sort();
}

const keptByDelete =
  /^namespaces\/|\/groundwork-|^secrets\/gardener-apiserver-(encryption-config|workload-identity-signing-key)$/;

/** A real kubelet removes a pod's object only some time after its containers have ended. */
export async function runningPods(query) {
  const all = await runtime.list("Pod", query);
  return all
    .filter(({ status }) => !["Succeeded", "Failed"].includes(status.phase))
    .map(({ metadata }) => metadata.name);
}

/**
 * Checks that `delete` has removed what it promises to, of all that was created since `recordWrites` returned `writes`.
 */
export async function expectRemoved(writes) {
  expect((await survivors(await writes())).filter((name) => !keptByDelete.test(name))).to.deep.equal([]);
  expect(await runningPods()).to.deep.equal([]);
}
