import type { V1ValidatingWebhookConfiguration } from "@kubernetes/client-node";
import { installationOf, type Live, type ObjectRef } from "../../../kube/index.ts";
import { isListed, type ObserveContext } from "../../../operation/index.ts";
import { ADOPTED_SETTING, BOOTSTRAPPER_ROLE, SEEDS_ROLE } from "../names.ts";
import type { Confinement, Settings } from "../settings/index.ts";
import type { GardenerState } from "../state/index.ts";
import { EXECUTOR_WEBHOOKS, webhooksRef } from "./former/keys.ts";
import { gardenOf } from "./installation.ts";

/** How far the live installation confines its gardenlets. */
export interface LiveConfinement {
  /** They have every right, or had until a run that did not get to confirm that they can do without. */
  blanketRights: boolean;
  /** They are confined, whoever asked for that. */
  confined: boolean;
  /** What a former installer had turned on, and no imports have mentioned since. */
  adopted: Confinement;
}

export function clusterBindingRef(name: string): ObjectRef {
  return { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRoleBinding", name };
}

export function restrictsSeeds(hooks: Live<V1ValidatingWebhookConfiguration> | undefined): boolean {
  return hooks?.webhooks?.some(({ name }) => name.startsWith("seed-restriction.")) ?? false;
}

export async function observeConfinement(
  settings: Settings,
  context: ObserveContext<GardenerState>,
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
  // Every installer binds the bootstrapper role, and leaves out the blanket one exactly with the seed authorizer.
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
