import { describeRef, refKey, refOf, type ObjectRef } from "../../kube/objects.ts";
import type { Observation } from "../../operation/component.ts";
import type { Deletion } from "../../operation/plan.ts";
import { deploymentRef, secretRef } from "../common/builders.ts";
import { crdRef } from "../common/crds.ts";
import { hostedCluster } from "../common/hosted-cluster.ts";
import { serviceAccountReconciler } from "./objects/controller.ts";
import { CRDS } from "./objects/crds.ts";
import { MACHINE_DEPLOYMENT, Name, WEBHOOK } from "./names.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";
import { serviceReconciler } from "./objects/webhook.ts";

/** What makes up a running installation: both Deployments, the Service and the ServiceAccount. */
export function resourcesForDeletion(namespace: string): ObjectRef[] {
  return [
    deploymentRef(namespace, Name),
    deploymentRef(namespace, WEBHOOK),
    refOf(serviceReconciler({ namespace })),
    refOf(serviceAccountReconciler({ namespace })),
  ];
}

/** The inventory goes. The CRDs go only on request, and never from under someone else's installation. */
export async function planDeletion(settings: Settings, observation: Observation<State>): Promise<Deletion<State>> {
  const { runtime, inventory, findings } = observation;
  const { namespace, cloud, deleteCRDs } = settings;
  const ours = new Set(inventory.map(({ ref }) => refKey(ref)));
  const unlisted = resourcesForDeletion(namespace).filter((ref) => !ours.has(refKey(ref)));
  const [live, machines] = await Promise.all([
    Promise.all(unlisted.map((ref) => runtime.get(ref))),
    hostedCluster(observation).list({ ...MACHINE_DEPLOYMENT, limit: 1, metadataOnly: true }),
  ]);

  const foreign = unlisted.filter((_, index) => live[index]).map(describeRef);
  if (foreign.length > 0) {
    findings.warn([], `Groundwork did not install ${foreign.join(", ")}; these stay, and so do the CRDs`);
  } else if (machines?.length && inventory.length > 0) {
    const consequence = "their new machines cannot boot, and deleting one waits for the controller's finalizer";
    findings.warn([], `the hosted cluster still has MachineDeployments: ${consequence}`);
  }
  const given = cloud.credentialsSecretRef;
  return {
    spare: given ? [{ cluster: "runtime", ref: secretRef(given.namespace ?? namespace, given.name) }] : [],
    alsoRemove: deleteCRDs && foreign.length === 0 ? CRDS.map((crd) => ({ cluster: "second", ref: crdRef(crd) })) : [],
  };
}
