// Running Groundwork for Gardener, and what users can see of the result.
import { expect } from "chai";
import { eventually, groundwork, runtime, startGroundwork, succeed } from "../index.ts";
import { gardenerDescriptor, gardenerImports, roles } from "./index.ts";

export const workloads = roles.map((role) => `gardener-${role}`);

/** Groundwork's three ways to run, for one topology and version. `more` is merged into the smallest imports. */
export function runner(topology, { version, env: defaults } = {}) {
  const input = (more, { tags, env } = {}) => ({
    imports: gardenerImports(topology, more),
    descriptor: gardenerDescriptor(version, tags),
    env: { ...defaults, ...env },
  });
  return {
    succeed: (args, more, options) => succeed(args, input(more, options)),
    attempt: (args, more, options) => groundwork(args, input(more, options)),
    start: (args, more, options) => startGroundwork(args, input(more, options)),
  };
}

export async function apiServices(cluster) {
  return (await cluster.list("APIService")).filter(({ spec }) => spec.group?.endsWith(".gardener.cloud"));
}

export async function webhookConfigurations(cluster) {
  return (
    await Promise.all(["Validating", "Mutating"].map((type) => cluster.list(`${type}WebhookConfiguration`)))
  ).flat();
}

/** The names of the pods that are not on their way out. */
export async function podNames(role) {
  const all = await runtime.list("Pod", { namespace: "garden", labelSelector: role ? `role=${role}` : "app=gardener" });
  return all.filter(({ metadata }) => !metadata.deletionTimestamp).map(({ metadata }) => metadata.name);
}

/** What exit code 0 promises. It does not wait: all of this must hold the moment that Groundwork ends. */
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

/** Proves that the garden's API server reaches and trusts the admission controller, which refuses this ConfigMap. */
export function expectWebhooksAnswer({ cluster }) {
  const metadata = { name: "restricted", labels: { "gardener.cloud/update-restriction": "true" } };
  return eventually(async () => {
    const { body } = await cluster.raw("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", { metadata });
    expect(body.message).to.match(/admission webhook "update-restriction.gardener.cloud" denied/);
  });
}

/** Those objects that the writes created and that still exist, as `resource/name`. */
export async function survivors(writes) {
  const created = writes.filter(({ code, subresource }) => code === 201 && !subresource);
  const found = await Promise.all(
    created.map(async ({ cluster, verb, uri, resource, name }) => {
      const { status } = await cluster.raw("GET", uri.split("?")[0] + (verb === "create" ? `/${name}` : ""));
      return status === 200 ? [`${resource}/${name}`] : [];
    }),
  );
  return [...new Set(found.flat())].sort();
}
