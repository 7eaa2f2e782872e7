import { deploymentRef, describeRef } from "../../kube/objects.ts";
import type { DeleteOptions } from "../../operation/component.ts";
import type { Deletion, ClusterRef } from "../../operation/plan.ts";
import { Refusal } from "../../operation/refusal.ts";
import { checkInventory } from "../common/ownership.ts";
import { inspectSignerSecret, signerRef } from "./observe/signer-secret.ts";
import { configurationRef, declaredBy, type ManagedProxyConfiguration } from "./settings/resource.ts";
import { checkAgentCluster, refuseBesideAddonManager } from "./observe/guards.ts";
import type { Manager } from "./observe/index.ts";
import type { Settings } from "./settings/index.ts";
import type { State } from "./state.ts";

/** Everything goes, except a signer or a configuration that is the user's. */
export async function planDeletion(
  manager: Manager,
  settings: Settings,
  options: DeleteOptions,
): Promise<Deletion<State>> {
  const { runtime, inventory } = manager.context;
  const { force } = options;
  const configuration = configurationRef(settings.block.name);
  await Promise.all([
    manager.watch("runtime", signerRef(settings)),
    witnessesOf(manager, settings).then((witnesses) => checkInventory(manager.context, witnesses, options)),
    checkAgentCluster(manager.context),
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

/** The server's Deployment, and the configuration that we would have recorded. */
async function witnessesOf(manager: Manager, { block }: Settings): Promise<ClusterRef[]> {
  const { name, namespace, fromConfiguration, recordConfiguration } = block;
  const configuration = configurationRef(name);
  const input = fromConfiguration
    ? await manager.watch<ManagedProxyConfiguration>("runtime", configuration)
    : undefined;
  const refs = [
    deploymentRef(input ? declaredBy(input.spec).namespace : namespace, name),
    ...(recordConfiguration && !fromConfiguration ? [configuration] : []),
  ];
  return refs.map((ref) => ({ cluster: "runtime", ref }));
}
