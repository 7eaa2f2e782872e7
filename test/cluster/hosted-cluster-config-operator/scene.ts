import { crdObject } from "../../../src/manifests/crds.ts";
import { hosted, reset, runtime, sharedPath } from "../../bed/index.ts";

export const NAME = "hosted-cluster-config-operator";
export const NAMESPACE = "clusters-demo";
export const KEY = `${NAMESPACE}/${NAME}`;

const hypershift = { group: "hypershift.openshift.io", version: "v1beta1", scope: "Namespaced", status: true };
const crds = {
  hostedcontrolplanes: { ...hypershift, kind: "HostedControlPlane" },
  controlplanecomponents: { ...hypershift, kind: "ControlPlaneComponent" },
  podmonitors: { group: "monitoring.coreos.com", version: "v1", scope: "Namespaced", kind: "PodMonitor" },
};

/** The real definition where the reference folder is present, and otherwise one without a schema. */
function installCrd(plural) {
  return runtime.installCrd(
    sharedPath("reference", "crds", `${plural}.yaml`) ?? crdObject({ ...crds[plural], plural }),
  );
}

export function createConfigMap(name, data) {
  return runtime.create({ apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace: NAMESPACE }, data });
}

export function createControlPlane(spec = {}, name = "demo") {
  const published = (service) => ({ service, servicePublishingStrategy: { type: "Route" } });
  return runtime.create({
    apiVersion: "hypershift.openshift.io/v1beta1",
    kind: "HostedControlPlane",
    metadata: { name, namespace: NAMESPACE },
    spec: {
      releaseImage: "registry.example/release:4.22.0",
      clusterID: "0c0ffee0-0000-4000-8000-000000000001",
      infraID: "demo",
      issuerURL: "https://issuer.example",
      pullSecret: { name: "pull-secret" },
      sshKey: {},
      dns: { baseDomain: "demo.example" },
      etcd: { managementType: "Managed", managed: { storage: { type: "PersistentVolume" } } },
      platform: { type: "None" },
      services: ["APIServer", "OAuthServer", "Konnectivity", "Ignition"].map(published),
      ...spec,
    },
  });
}

/** Fresh clusters with what HyperShift leaves beside a control plane, and these of its CRDs. */
export async function setScene(served = Object.keys(crds)) {
  await reset();
  await Promise.all([
    runtime.namespace(NAMESPACE),
    runtime.create({
      apiVersion: "scheduling.k8s.io/v1",
      kind: "PriorityClass",
      metadata: { name: "hypershift-control-plane" },
      value: 100000000,
    }),
    ...served.map(installCrd),
  ]);
  await createConfigMap("root-ca", { "ca.crt": hosted.ca.crt });
  return served.includes("hostedcontrolplanes") ? createControlPlane() : undefined;
}

export function descriptorOf(images) {
  const resources = Object.entries(images).map(([name, imageReference]) => ({
    name,
    version: "4.22.0",
    type: "ociImage",
    access: { type: "ociRegistry", imageReference },
  }));
  return {
    meta: { schemaVersion: "v2" },
    component: { name: "github.com/openshift/hypershift", version: "4.22.0", resources },
  };
}

/** What stands in for the HostedControlPlane where there is none. */
export const STANDALONE = { platform: { type: "None" }, releaseImage: "registry.example/release:4.22.0" };

/** Imports and descriptor, with these fields in the operator's block. */
export function input({ pki, ...fields } = {}, images = { [NAME]: "registry.example/hypershift:4.22.0" }) {
  const hostedClusterConfigOperator = {
    hostedControlPlane: { namespace: NAMESPACE, name: "demo" },
    versions: { openshift: "4.22.0", kubernetes: "1.35.0" },
    konnectivity: { address: "konnectivity.example", port: 8091 },
    oauth: { address: "oauth.example" },
    pki: { kubeletClientCA: runtime.clientCa.crt, ...pki },
    ...fields,
  };
  return {
    imports: { runtimeCluster: runtime.target, hostedCluster: hosted.target, hostedClusterConfigOperator },
    descriptor: descriptorOf(images),
  };
}

export async function livePod() {
  const { metadata, spec } = (await runtime.get("Deployment", KEY)).spec.template;
  const [operator] = spec.containers;
  const env = Object.fromEntries(operator.env.map(({ name, value }) => [name, value]));
  const hash = metadata.annotations["component.hypershift.openshift.io/config-hash"];
  return { metadata, spec, operator, prober: spec.initContainers[0], env, hash };
}

/** The status of the ControlPlaneComponent, with each condition as `status/reason`. */
export async function liveStatus() {
  const { conditions = [], ...status } = (await runtime.get("ControlPlaneComponent", KEY))?.status ?? {};
  return { ...status, ...Object.fromEntries(conditions.map((each) => [each.type, `${each.status}/${each.reason}`])) };
}
