import { deploymentRef, refOf, secretRef, type ObjectRef } from "../../kube/objects.ts";
import type { DeleteOptions, ObserveContext } from "../../operation/component.ts";
import type { Deletion, ClusterRef } from "../../operation/plan.ts";
import { crdRef } from "../../manifests/crds.ts";
import { hostedCluster } from "../../operation/interface/hosted-cluster.ts";
import { checkInventory, readReplaced } from "../common/ownership.ts";
import { inputPlaces } from "./observe/inputs.ts";
import { serviceAccountReconciler } from "./objects/controller.ts";
import { CRDS } from "./objects/crds.ts";
import { BLOCK, MACHINE_DEPLOYMENT, Name, WEBHOOK } from "./names.ts";
import { HOOK_REFS } from "./objects/hooks.ts";
import type { Settings } from "./settings/model.ts";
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
export async function planDeletion(
  settings: Settings,
  context: ObserveContext<State>,
  options: DeleteOptions,
): Promise<Deletion<State>> {
  const { inventory, findings } = context;
  const { namespace, cloud, deleteCRDs } = settings;
  // The hooks show an installation in any namespace, a mistyped one included.
  const witnesses = [
    ...resourcesForDeletion(namespace).map((ref): ClusterRef => ({ cluster: "runtime", ref })),
    ...HOOK_REFS.map((ref): ClusterRef => ({ cluster: "hosted", ref })),
  ];
  const [foreign, replaced, machines] = await Promise.all([
    checkInventory(context, witnesses, options),
    readReplaced(context, inputPlaces(namespace)),
    hostedCluster(context).list({ ...MACHINE_DEPLOYMENT, limit: 1, metadataOnly: true }),
  ]);

  if (foreign && deleteCRDs) {
    findings.warn([BLOCK, "deleteCRDs"], "is ignored, because another installation needs the CRDs");
  } else if (!foreign && machines?.length && inventory.length > 0) {
    const consequence = "their new machines cannot boot, and deleting one waits for the controller's finalizer";
    findings.warn([], `the hosted cluster still has MachineDeployments: ${consequence}`);
  }
  const given = cloud.credentialsSecretRef;
  const referenced: ClusterRef[] = given
    ? [{ cluster: "runtime", ref: secretRef(given.namespace ?? namespace, given.name) }]
    : [];
  return {
    spare: [...referenced, ...replaced],
    alsoRemove:
      deleteCRDs && !foreign ? CRDS.map((crd) => ({ cluster: "hosted", ref: crdRef(crd), unmarked: true })) : [],
  };
}
