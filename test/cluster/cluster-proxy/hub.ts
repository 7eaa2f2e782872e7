import { X509Certificate } from "node:crypto";
import { crdObject } from "../../../src/manifests/crds.ts";
import { hosted, runtime, sharedPath, succeed } from "../../bed/index.ts";
import { NS, descriptor } from "../../unit/cluster-proxy/sample.ts";

export const LEAVES = ["proxy-server", "agent-server", "proxy-client"];
export const AGENT_SECRET = "cluster-proxy-open-cluster-management.io-proxy-agent-signer-client-cert";

export function input(clusterProxy = {}, more = {}) {
  const second = clusterProxy.agent && { hostedCluster: hosted.target };
  return { imports: { runtimeCluster: runtime.target, ...second, clusterProxy, ...more }, descriptor };
}

export const reconcile = (block, more) => succeed("reconcile", input(block, more));

/** The project's real CRDs, where the reference folder is present. Without them, Groundwork installs its own. */
export async function installRealCrds() {
  const paths = ["configurations", "serviceresolvers"].map((name) =>
    sharedPath(`reference/crds/managedproxy${name}.yaml`),
  );
  await Promise.all(paths.filter(Boolean).map((path) => runtime.installCrd(path)));
}

/** The real CRD, or else a stand-in without a schema. */
export function installClusterSets() {
  const facts = { group: "cluster.open-cluster-management.io", version: "v1beta2", scope: "Cluster" };
  const standIn = crdObject({ ...facts, kind: "ManagedClusterSet", plural: "managedclustersets" });
  return runtime.installCrd(sharedPath("reference/crds/managedclustersets.yaml") ?? standIn);
}

export const onHub = (kind, name) => runtime.get(kind, `${NS}/${name}`);
export const secretData = (name, cluster = runtime) => cluster.secretData(`${NS}/${name}`);
export const configuration = () => runtime.get("ManagedProxyConfiguration", "cluster-proxy");
export const containerOf = (deployment) => deployment.spec.template.spec.containers[0];

export async function certificateIn(name, cluster) {
  return new X509Certificate((await secretData(name, cluster))["tls.crt"]);
}

export function serialsOfLeaves() {
  return Promise.all(LEAVES.map(async (name) => (await certificateIn(name)).serialNumber));
}

/** What is in the namespace, without what Kubernetes puts into each. */
export async function contentsOf(cluster, namespace = NS) {
  const kinds = ["Deployment", "Service", "Secret", "ServiceAccount", "Role", "RoleBinding"];
  const lists = await Promise.all(kinds.map((kind) => cluster.list(kind, { namespace })));
  const names = lists.flatMap((items, index) => items.map(({ metadata }) => `${kinds[index]}/${metadata.name}`));
  return names.filter((name) => name !== "ServiceAccount/default").sort();
}
