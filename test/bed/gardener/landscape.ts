// A small landscape that the real Gardener API server accepts.
const core = (kind, name, rest, namespace) => ({
  apiVersion: "core.gardener.cloud/v1beta1",
  kind,
  metadata: { name, namespace },
  ...rest,
});

export const controllerDeployment = {
  apiVersion: "core.gardener.cloud/v1",
  kind: "ControllerDeployment",
  metadata: { name: "provider-test" },
  helm: { rawChart: Buffer.from("not a chart").toString("base64"), values: { password: "kept-in-etcd" } },
};

export const controllerRegistration = core("ControllerRegistration", "provider-test", {
  spec: {
    resources: ["Infrastructure", "ControlPlane", "Worker", "DNSRecord"].map((kind) => ({ kind, type: "test" })),
  },
});

export const project = core("Project", "dev", {
  spec: { namespace: "garden-dev", owner: { apiGroup: "rbac.authorization.k8s.io", kind: "User", name: "owner" } },
});

export const cloudProfile = core("CloudProfile", "test", {
  spec: {
    type: "test",
    kubernetes: { versions: [{ version: "1.33.0" }] },
    machineImages: [
      { name: "linux", versions: [{ version: "1.0.0", cri: [{ name: "containerd" }], architectures: ["amd64"] }] },
    ],
    machineTypes: [{ name: "small", cpu: "2", gpu: "0", memory: "8Gi", architecture: "amd64" }],
    regions: [{ name: "here" }],
  },
});

export const internalDomain = {
  provider: "test",
  domain: "internal.example.test",
  stringCredentials: { token: "dns-token" },
};

const credentialsRef = {
  apiVersion: "v1",
  kind: "Secret",
  namespace: "garden",
  name: "internal-domain-internal-example-test",
};

export const seed = core("Seed", "first-seed", {
  spec: {
    provider: { type: "test", region: "here" },
    dns: {
      provider: { type: "test", credentialsRef },
      internal: { type: "test", domain: internalDomain.domain, credentialsRef },
    },
    ingress: { domain: "ingress.example.test", controller: { kind: "nginx" } },
    networks: {
      pods: "10.100.0.0/16",
      services: "10.101.0.0/16",
      shootDefaults: { pods: "10.102.0.0/16", services: "10.103.0.0/16" },
    },
  },
});

/** What a gardenlet would report for a Seed that can take Shoots. */
export function readySeedStatus() {
  const now = new Date().toISOString();
  return {
    lastOperation: { type: "Reconcile", state: "Succeeded", progress: 100, description: "ready", lastUpdateTime: now },
    conditions: [
      {
        type: "GardenletReady",
        status: "True",
        reason: "Ready",
        message: "ready",
        lastTransitionTime: now,
        lastUpdateTime: now,
      },
    ],
  };
}

export const shoot = core(
  "Shoot",
  "first-shoot",
  {
    spec: {
      cloudProfile: { name: "test" },
      region: "here",
      provider: { type: "test" },
      kubernetes: { version: "1.33.0" },
      dns: { domain: "shoot.example.test" },
    },
  },
  "garden-dev",
);
