import { deploymentRef, refOf, secretRef, type ObjectRef } from "../../kube/index.ts";
import { crdRef } from "../../manifests/index.ts";
import { hostedCluster, type DeletionRules } from "../../operation/index.ts";
import { CRDS } from "./crds.ts";
import { BLOCK, MACHINE_DEPLOYMENT, Name, WEBHOOK } from "./names.ts";
import { serviceAccountReconciler } from "./objects/controller.ts";
import { HOOK_REFS } from "./objects/hooks.ts";
import { serviceReconciler } from "./objects/webhook.ts";
import type { Settings } from "./settings/model.ts";
import type { State } from "./state.ts";

/** The objects of a running installation: both Deployments, the Service and the ServiceAccount. */
export function resourcesForDeletion(namespace: string): ObjectRef[] {
  return [
    deploymentRef(namespace, Name),
    deploymentRef(namespace, WEBHOOK),
    refOf(serviceReconciler({ namespace })),
    refOf(serviceAccountReconciler({ namespace })),
  ];
}

export const deletion: DeletionRules<Settings, State> = {
  // The webhook configurations are cluster-scoped, so they reveal an installation even if the namespace is mistyped.
  traces: ({ namespace }) => [
    ...resourcesForDeletion(namespace).map((ref) => ({ cluster: "runtime", ref })),
    ...HOOK_REFS.map((ref) => ({ cluster: "second", ref })),
  ],

  // The CRDs are deleted only on request, and never while another installation needs them.
  async plan({ namespace, cloud, deleteCRDs }, context, { unlisted }) {
    const { inventory, findings } = context;
    const foreign = unlisted.length > 0;
    const machines = await hostedCluster(context).list({ ...MACHINE_DEPLOYMENT, limit: 1, metadataOnly: true });
    if (foreign && deleteCRDs) {
      findings.warn([BLOCK, "deleteCRDs"], "is ignored, because another installation needs the CRDs");
    } else if (!foreign && machines?.length && inventory.length > 0) {
      const consequence = "their new machines cannot boot, and deleting one waits for the controller's finalizer";
      findings.warn([], `the hosted cluster still has MachineDeployments: ${consequence}`);
    }
    const given = cloud.credentialsSecretRef;
    const crds = CRDS.map((crd) => ({ cluster: "second", ref: crdRef(crd), unmarked: true }));
    return {
      spare: given ? [{ cluster: "runtime", ref: secretRef(given.namespace ?? namespace, given.name) }] : [],
      alsoRemove: deleteCRDs && !foreign ? crds : [],
    };
  },
};
