// The real provider-local on the Seed.
import { expect } from "chai";
import { runtime } from "../bed/index.ts";
import { inTime, isReady, livePods } from "../node/scenario.ts";
import { contentsOf } from "../node/virtual-garden/landscape.ts";
import { SEED } from "./landscape.ts";

export const providerPods = () => livePods(undefined, "app.kubernetes.io/name=gardener-extension-provider-local");

/** provider-local writes the time into this annotation of its Seed whenever it starts to lead. */
export const lastGardenAccess = async (garden) =>
  (await garden.request("GET", SEED)).metadata.annotations?.["provider-local-e2e-test-garden-access"];

/** The CA bundle in the kubeconfig that a pod has for the garden. */
export async function gardenCaOf({ metadata, spec }) {
  const { sources } = spec.volumes.find(({ name }) => name === "garden-kubeconfig").projected;
  const { secret } = sources.find((source) => source.secret.items.some(({ key }) => key === "kubeconfig"));
  return contentsOf((await runtime.secretData(`${metadata.namespace}/${secret.name}`)).kubeconfig).ca;
}

/** Replaces provider-local's pods, and waits until a new one has written to the garden. */
export async function expectAccessAfterRestart(garden) {
  const before = await lastGardenAccess(garden);
  for (const { metadata } of await providerPods())
    await runtime.delete("Pod", `${metadata.namespace}/${metadata.name}`);
  await inTime(async () => expect(Date.parse(await lastGardenAccess(garden))).to.be.above(Date.parse(before)));
  await inTime(async () => (await providerPods()).every(isReady));
}
