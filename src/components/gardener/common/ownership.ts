import { describeRef, installationOf, refOf, type Live } from "../../../kube/index.ts";
import { Refusal } from "../../../operation/index.ts";

/** Groundwork adopts Gardener's programs from another installer, but never an etcd or a kube-apiserver. */
export function refuseForeignWorkload(live: Live<object> | undefined): void {
  if (!live || installationOf(live) !== undefined) return;
  if (live.metadata.managedFields?.some(({ manager }) => manager === "groundwork")) return;
  throw new Refusal(
    `${describeRef(refOf(live))} exists, and Groundwork did not make it. Groundwork does not adopt an etcd or a kube-apiserver. ` +
      "To use yours, name them in gardenerAPIServer.componentConfiguration.etcd and virtualGarden.kubeconfig.",
  );
}
