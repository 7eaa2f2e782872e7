// Contents for the real Gardener, and runs of them through the library.
import { parts, resetLandscape } from "../bed/gardenlet/index.ts";
import { cloudProfile, controllerDeployment, controllerRegistration } from "../bed/gardener/landscape.ts";
import { garden } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { projectOf } from "../cluster/landscape/contents.ts";
import { library } from "../cluster/library/library.ts";

const CORE = "core.gardener.cloud/v1beta1";
export const FAR = "2099-01-01T00:00:00Z";

export async function startControlPlane() {
  await resetLandscape();
  await parts.controlPlane.succeed("reconcile", {
    gardenerAPIServer: { componentConfiguration: { workloadIdentity: { issuer: "https://issuer.example.test" } } },
    gardenerAdmissionController: { deploymentConfiguration: { replicaCount: 1 } },
  });
}

export function operationOn(objects, confirm) {
  return library.newOperation({ imports: { gardenCluster: garden.target, gardenContents: { objects }, confirm } });
}

/** Reconciles, and confirms what the plan lists as losses. */
export async function reconcileConfirmed(objects) {
  const { confirmation } = await operationOn(objects).plan();
  return operationOn(objects, confirmation?.code).reconcile();
}

export const profileWith = (...versions) =>
  merged(cloudProfile, { spec: { kubernetes: { versions: versions.map((version) => ({ version })) } } });

export const overridesOf = (...versions) => ({
  apiVersion: CORE,
  kind: "NamespacedCloudProfile",
  metadata: { namespace: "garden-dev", name: "longer" },
  spec: {
    parent: { kind: "CloudProfile", name: "test" },
    kubernetes: { versions: versions.map((version) => ({ version, expirationDate: FAR })) },
  },
});

export const registrationOf = (name, ...types) => ({
  apiVersion: CORE,
  kind: "ControllerRegistration",
  metadata: { name },
  spec: {
    resources: types.map((type) => ({ kind: "Network", type })),
    deployment: { deploymentRefs: [{ name: controllerDeployment.metadata.name }] },
  },
});

const inDev = (name) => ({ namespace: "garden-dev", name });

/** One object of each kind that has rules of its own, by a short name. */
export const sample = JSON.parse(
  JSON.stringify({
    deployment: controllerDeployment,
    provider: controllerRegistration,
    network: registrationOf("network", "one", "two"),
    profile: profileWith("1.33.0", "1.32.0", "1.31.0"),
    overrides: overridesOf("1.32.0"),
    project: projectOf("dev"),
    team: merged(projectOf("team"), {
      spec: {
        namespace: undefined,
        members: [{ apiGroup: "rbac.authorization.k8s.io", kind: "Group", name: "team", role: "viewer" }],
      },
    }),
    secret: { apiVersion: "v1", kind: "Secret", metadata: inDev("cloud"), stringData: { token: "cloud-token" } },
    quota: {
      apiVersion: CORE,
      kind: "Quota",
      metadata: inDev("small"),
      spec: { scope: { apiVersion: CORE, kind: "Project" }, metrics: { cpu: "20" } },
    },
    binding: {
      apiVersion: "security.gardener.cloud/v1alpha1",
      kind: "CredentialsBinding",
      metadata: inDev("cloud"),
      provider: { type: "test" },
      credentialsRef: { apiVersion: "v1", kind: "Secret", ...inDev("cloud") },
      quotas: [inDev("small")],
    },
    exposure: { apiVersion: CORE, kind: "ExposureClass", metadata: { name: "internet" }, handler: "public" },
  }),
);

/** The sample, with some objects replaced, added or, if they are undefined, left out. */
export const sampleWith = (changed = {}) => Object.values({ ...sample, ...changed }).filter(Boolean);
