import { describeRef } from "../../kube/objects.ts";
import type { DeleteOptions } from "../../operation/component.ts";
import type { Deletion } from "../../operation/plan.ts";
import { Refusal } from "../../operation/refusal.ts";
import { inspectSignerSecret, signerRef } from "./certificates/signer-secret.ts";
import { configurationRef } from "./configuration/resource.ts";
import { refuseBesideAddonManager } from "./guards.ts";
import type { Manager } from "./manager.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";

/** Everything goes, except a signer or a configuration that is the user's. */
export async function planDeletion(
  manager: Manager,
  settings: Settings,
  { force }: DeleteOptions,
): Promise<Deletion<State>> {
  const { runtime, inventory } = manager.observation;
  const configuration = configurationRef(settings.block.name);
  await Promise.all([
    manager.watch("runtime", signerRef(settings)),
    !force && inventory.length > 0 && refuseBesideAddonManager(runtime, ", or pass --force"),
  ]);

  const signer = inspectSignerSecret(manager, settings);
  if (signer.ownersToKeep && manager.applied(configuration) && !force) {
    throw new Refusal(
      `${describeRef(signer.ref)} holds your signer, and would be garbage-collected with ${describeRef(configuration)}. ` +
        "Remove its owner reference, or pass --force.",
    );
  }
  const theirs = [...(signer.theirs ? [signer.ref] : []), ...(settings.block.fromConfiguration ? [configuration] : [])];
  return { spare: theirs.map((ref) => ({ cluster: "runtime", ref })) };
}
