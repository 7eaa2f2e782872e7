import type { V1Service } from "@kubernetes/client-node";
import { describeRef, refKey, refOf } from "../../../kube/index.ts";
import type { Loss, ObserveContext } from "../../../operation/index.ts";
import { BLOCK } from "../names.ts";
import { innerService, loadBalancerAddress, loadBalancerService } from "../objects/services.ts";
import type { Configuration } from "../settings/model.ts";
import type { State } from "../state.ts";

/**
 * Deleting a load balancer returns its address to the cloud, and no import can request that address again. So it is a
 * loss.
 */
export async function observeDroppedBalancers(
  configuration: Configuration,
  { runtime, inventory }: ObserveContext<State>,
): Promise<Loss[]> {
  const wanted = [innerService(configuration), loadBalancerService(configuration) ?? []].flat().map(refOf).map(refKey);
  const dropped = inventory.filter(
    ({ cluster, ref }) => cluster === "runtime" && ref.kind === "Service" && !wanted.includes(refKey(ref)),
  );
  const services = await Promise.all(dropped.map(({ ref }) => runtime.get<V1Service>(ref)));
  return services.flatMap((live) => {
    const address = loadBalancerAddress(live);
    if (!live || address === undefined || live.metadata.deletionTimestamp) return [];
    const text =
      `${describeRef(refOf(live))} is no longer in ${BLOCK}.entrypoint, and would be deleted. ` +
      `Its address ${address} would be lost, and agents or DNS records may still use it.`;
    return [{ text, subject: live.metadata.uid }];
  });
}
