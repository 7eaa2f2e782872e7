import type { V1Deployment, V1Secret } from "@kubernetes/client-node";
import type { DeleteOptions, ObserveContext } from "../../operation/component.ts";
import type { Deletion } from "../../operation/plan.ts";
import { checkInventory } from "../common/ownership.ts";
import { refuseOtherControlPlane } from "./observe/guards.ts";
import { SIGNER_SECRET, refIn } from "./names.ts";
import type { Settings } from "./settings.ts";
import { whoseSigner } from "./observe/signer.ts";
import { isFound, type State } from "./state.ts";

/** Spares the Secrets and ConfigMaps that someone has put in the place of ours since the last run. */
export async function planDeletion(
  settings: Settings,
  context: ObserveContext<State>,
  options: DeleteOptions,
): Promise<Deletion<State>> {
  const { runtime, state, inventory } = context;
  const ref = refIn(settings.namespace, "deployment");
  await checkInventory(context, [{ cluster: "runtime", ref }], options);
  const deployment = await runtime.get<V1Deployment>(ref);
  if (state && !options.force) refuseOtherControlPlane(settings, state, deployment);

  const replaced = inventory
    .filter(({ ref }) => ref.kind === "Secret" || ref.kind === "ConfigMap")
    .map(async (entry) => {
      const live = await runtime.get<V1Secret>(entry.ref);
      const theirs =
        entry.ref.name === SIGNER_SECRET ? whoseSigner(state?.generated, live).secretIsTheirs : isFound(live);
      return theirs ? [entry] : [];
    });
  return { spare: (await Promise.all(replaced)).flat() };
}
