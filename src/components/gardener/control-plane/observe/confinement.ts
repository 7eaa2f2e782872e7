import type { V1ValidatingWebhookConfiguration } from "@kubernetes/client-node";
import { BOOTSTRAPPER_ROLE } from "../../../../gardener-api/index.ts";
import { installationOf, type Live } from "../../../../kube/index.ts";
import { isListed, type ObserveContext } from "../../../../operation/index.ts";
import { SEEDS_ROLE } from "../../common/names.ts";
import type { Confinement, ControlPlaneSettings } from "../model.ts";
import { ADOPTED_SETTING, clusterBindingRef, webhooksRef } from "../names.ts";
import type { ControlPlaneState } from "../state.ts";
import { gardenOf } from "./installation.ts";
import { EXECUTOR_WEBHOOKS } from "./live-keys.ts";

/** How far the live installation confines its gardenlets. */
export interface LiveConfinement {
  /**
   * Gardenlets have the blanket role. Also true if an interrupted run took it away before confirming that they can work
   * without it.
   */
  blanketRights: boolean;
  /** The seed authorizer is on, whoever turned it on. */
  confined: boolean;
  /** What a former installer had turned on, and no imports have mentioned since. */
  adopted: Confinement;
}

export function restrictsSeeds(hooks: Live<V1ValidatingWebhookConfiguration> | undefined): boolean {
  return hooks?.webhooks?.some(({ name }) => name.startsWith("seed-restriction.")) ?? false;
}

export async function observeConfinement(
  settings: ControlPlaneSettings,
  context: ObserveContext<ControlPlaneState>,
): Promise<LiveConfinement> {
  const garden = gardenOf(context);
  const listed = (name: string): boolean =>
    isListed(context.inventory, { cluster: settings.garden, ref: clusterBindingRef(name) });
  const [blanket, bootstrapper, hooks, executorHooks] = await Promise.all([
    garden.get(clusterBindingRef(SEEDS_ROLE)),
    garden.get(clusterBindingRef(BOOTSTRAPPER_ROLE)),
    garden.get<V1ValidatingWebhookConfiguration>(webhooksRef("Validating")),
    garden.get<V1ValidatingWebhookConfiguration>(webhooksRef("Validating", EXECUTOR_WEBHOOKS)),
  ]);
  // Without a state, nothing says what the last imports asked for.
  const isAdopted = (live: Live<object>): boolean =>
    !context.state?.installed || !installationOf(live) || live.metadata.annotations?.[ADOPTED_SETTING] !== undefined;

  const blanketRights = blanket !== undefined || listed(SEEDS_ROLE);
  // Every installer binds the bootstrapper role, and leaves out the blanket role exactly when the seed authorizer is
  // on.
  const confined = !blanketRights && (bootstrapper !== undefined || listed(BOOTSTRAPPER_ROLE));
  const restricting = hooks ?? executorHooks;
  return {
    blanketRights,
    confined,
    adopted: {
      seedAuthorizer: confined && (!bootstrapper || isAdopted(bootstrapper)),
      seedRestriction: restrictsSeeds(restricting) && restricting !== undefined && isAdopted(restricting),
    },
  };
}
