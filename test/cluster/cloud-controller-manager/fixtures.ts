import { readFileSync } from "node:fs";
import { expect } from "chai";
import { issueAuthority } from "../../../src/pki/index.ts";
import { isRunEvent, runtime, sharedPath, recordWrites } from "../../bed/index.ts";

export const ns = "openshift-cloud-controller-manager";
export const descriptor = readFileSync(
  new URL("../../../examples/cloud-controller-manager/component-descriptor.yaml", import.meta.url),
  "utf8",
);

const plurals = {
  ClusterOperator: "clusteroperators",
  Infrastructure: "infrastructures",
  Network: "networks",
  Proxy: "proxies",
  FeatureGate: "featuregates",
  APIServer: "apiservers",
};
export const allKinds = Object.keys(plurals);

/** Installs OpenShift's CRDs where the reference folder has them, and stand-ins without a schema otherwise. */
export function installKinds(kinds = ["ClusterOperator"], cluster = runtime) {
  return Promise.all(
    kinds.map((kind) => cluster.installCrd(sharedPath(`reference/crds/${plurals[kind]}.yaml`) ?? standIn(kind))),
  );
}

function standIn(kind) {
  const openAPIV3Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plurals[kind]}.config.openshift.io` },
    spec: {
      group: "config.openshift.io",
      scope: "Cluster",
      names: { kind, plural: plurals[kind] },
      versions: [
        { name: "v1", served: true, storage: true, subresources: { status: {} }, schema: { openAPIV3Schema } },
      ],
    },
  };
}

export async function putConfig(kind, spec, status, name = "cluster") {
  await runtime.apply({ apiVersion: "config.openshift.io/v1", kind, metadata: { name }, spec });
  if (status) await runtime.status(`${kind}.config.openshift.io`, name, status);
}

export async function putConfigMap(namespace, name, data, more = {}) {
  await runtime.namespace(namespace);
  return runtime.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name }, data, ...more });
}

export async function authority(commonName) {
  return (await issueAuthority({ commonName, validityMs: 86_400_000 }, new Date())).crt;
}

const password = { password: "hunter2-credential" };
const samples = {
  AWS: {},
  Azure: { cloudConfig: { config: "{}" }, credentials: password },
  AzureStack: { cloudConfig: { config: "{}", endpoints: '{"name": "stack"}' }, credentials: password },
  GCP: { credentials: { "service_account.json": '{"key": "hunter2-credential"}' } },
  IBMCloud: { credentials: password },
  PowerVS: { credentials: password },
  OpenStack: { credentials: { "clouds.yaml": "clouds: {}" } },
  VSphere: { cloudConfig: { config: '[VirtualCenter "vc.example"]\ndatacenters = DC1' }, credentials: password },
  Nutanix: { cloudConfig: { config: "{}" }, credentials: password },
};

export function infrastructure(variant, more = {}) {
  const stack = { type: "Azure", azure: { cloudName: "AzureStackCloud" } };
  return { name: "demo-x7k2p", platformStatus: variant === "AzureStack" ? stack : { type: variant }, ...more };
}

/** What a run takes, for these settings alone. */
export function inputOf(cloudControllerManager, more = {}) {
  return { descriptor, imports: { runtimeCluster: runtime.target, cloudControllerManager, ...more } };
}

/** Settings that leave nothing to be read from the cluster. */
export function settingsFor(variant, more = {}) {
  const complete = { cloudConfig: {}, serviceNetwork: ["172.30.0.0/16"], proxy: {}, featureGates: {}, tls: {} };
  return { infrastructure: infrastructure(variant), ...complete, ...samples[variant], ...more };
}

export const inputFor = (variant, more) => inputOf(settingsFor(variant, more));

export const clusterOperator = (cluster = runtime) => cluster.get("ClusterOperator", "cloud-controller-manager");
export const deployment = (prefix) => runtime.get("Deployment", `${ns}/${prefix}-cloud-controller-manager`);
export const cloudConf = async () => (await runtime.get("ConfigMap", `${ns}/cloud-conf`)).data;
export const configHash = ({ spec }) => spec.template.metadata.annotations["operator.openshift.io/config-hash"];
export const namesOf = async (kind, query = { namespace: ns }) =>
  (await runtime.list(kind, query)).map(({ metadata }) => metadata.name);

/** The ClusterOperator's conditions, such as `{ Degraded: "True SyncingFailed" }`; `AsExpected` is left out. */
export async function conditions(cluster) {
  const list = (await clusterOperator(cluster))?.status?.conditions ?? [];
  return Object.fromEntries(
    list.map(({ type, status, reason }) => [type, `${status} ${reason}`.replace(" AsExpected", "")]),
  );
}

export const settled = {
  Available: "True",
  Progressing: "False",
  Degraded: "False",
  Upgradeable: "True",
  CloudConfigControllerAvailable: "True",
  CloudConfigControllerDegraded: "False",
  TrustedCABundleControllerControllerAvailable: "True",
  TrustedCABundleControllerControllerDegraded: "False",
};

/** What `action` gave, and what it wrote besides the Lease and its Event, as `resource[/subresource]`. */
export async function recorded(action) {
  const writes = await recordWrites();
  const result = await action();
  const requests = (await writes()).filter((write) => write.resource !== "leases" && !isRunEvent(write));
  return {
    ...result,
    requests,
    writes: requests.map(({ resource, subresource }) => [resource, subresource].filter(Boolean).join("/")),
  };
}

export function expectNoPassword({ stdout, stderr, exports }) {
  expect(stdout + stderr + JSON.stringify(exports)).not.to.include("hunter2");
}
