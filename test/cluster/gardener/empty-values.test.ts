import { expect } from "chai";
import { topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { reset, writesDuring } from "../../bed/index.ts";

const deploymentConfiguration = {
  resources: { requests: { cpu: 0.5, memory: "1024Mi" }, limits: {} },
  podLabels: { empty: "" },
  podAnnotations: { empty: "" },
  nodeSelector: {},
  affinity: { nodeAffinity: {} },
  tolerations: [{ key: "a", operator: "", value: "", effect: "" }],
  env: [
    { name: "EMPTY", value: "" },
    { name: "POD", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
  ],
  additionalVolumes: [{ name: "bare" }, { name: "keys", secret: { secretName: "keys", optional: true, items: [] } }],
  additionalVolumeMounts: [{ name: "bare", mountPath: "/bare", readOnly: false, subPath: "" }],
};
const imports = {
  internalDomain: { domain: "internal.test", provider: "test", credentials: {} },
  defaultDomains: [{ domain: "shoots.test", provider: "test", zone: "", stringCredentials: { empty: "" } }],
  gardenerAPIServer: {
    deploymentConfiguration: {
      ...deploymentConfiguration,
      minReadySeconds: 0,
      livenessProbe: { initialDelaySeconds: 0 },
    },
  },
  gardenerScheduler: { deploymentConfiguration: { replicaCount: 0 } },
};

describe("Gardener's imports with values that Kubernetes drops or respells", () => {
  before(reset);

  it("install, and a repeat writes nothing but the Lease", async () => {
    const { succeed } = runner(topologies[0]);
    await succeed("reconcile", imports);
    expect(await writesDuring(() => succeed("reconcile", imports))).to.deep.equal([]);
  });
});
