// The one Shoot of these tests, as its user sees it in the garden.
import { expect } from "chai";
import { eventually, passes } from "../bed/index.ts";
import { PATIENCE } from "../node/scenario.ts";
import { kubernetesVersion } from "../node/virtual-garden/programs.ts";

export const SHOOTS = "/apis/core.gardener.cloud/v1beta1/namespaces/garden-dev/shoots";
export const SHOOT = `${SHOOTS}/one`;
export const CONTROL_PLANE = "shoot--dev--one";
export const API_NAMES = ["shoots", "internal"].map((domain) => `api.one.dev.${domain}.local.gardener.cloud`);

const CONDITIONS = [
  "APIServerAvailable",
  "ControlPlaneHealthy",
  "ObservabilityComponentsHealthy",
  "SystemComponentsHealthy",
];

/** With the purpose `testing`, a Shoot has no monitoring. */
export const shoot = {
  metadata: { name: "one" },
  spec: {
    purpose: "testing",
    cloudProfile: { name: "local" },
    region: "local",
    provider: { type: "local" },
    kubernetes: { version: kubernetesVersion.slice(1) },
  },
};

/** Waits until `steps` pass, for as long as a gardenlet may need for a Shoot on a busy machine. */
export const inShootTime = (steps) => eventually(passes(steps), { timeout: PATIENCE, interval: 2000 });

export const annotateShoot = (garden, annotations) =>
  garden.request("PATCH", SHOOT, { metadata: { annotations } }, { "content-type": "application/merge-patch+json" });

/** Waits until an operation of this type has succeeded for the present generation, and the Shoot is healthy. */
export function untilSucceeded(garden, type) {
  return inShootTime(async () => {
    const { metadata, status } = await garden.request("GET", SHOOT);
    const { lastOperation, observedGeneration, conditions } = status;
    expect(lastOperation, JSON.stringify(lastOperation)).to.include({ type, state: "Succeeded", progress: 100 });
    expect(observedGeneration).to.equal(metadata.generation);
    const healthy = conditions.filter((one) => one.status === "True").map((one) => one.type);
    expect(healthy, JSON.stringify(conditions)).to.have.members(CONDITIONS);
  });
}

/** Asks for a reconciliation, and waits until it has succeeded. */
export async function reconcileShoot(garden) {
  const before = await garden.request("GET", SHOOT);
  const asked = await annotateShoot(garden, { "gardener.cloud/operation": "reconcile" });
  expect(asked.metadata.generation).to.be.above(before.metadata.generation);
  await untilSucceeded(garden, "Reconcile");
}

export async function adminKubeconfig(garden) {
  const { status } = await garden.request("POST", `${SHOOT}/adminkubeconfig`, {
    apiVersion: "authentication.gardener.cloud/v1alpha1",
    kind: "AdminKubeconfigRequest",
    spec: { expirationSeconds: 4 * 3600 },
  });
  return Buffer.from(status.kubeconfig, "base64").toString();
}
