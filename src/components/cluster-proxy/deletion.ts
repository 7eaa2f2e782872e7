import { deploymentRef, describeRef } from "../../kube/objects.ts";
import type { DeleteOptions, ObserveContext } from "../../operation/component.ts";
import type { Deletion, ClusterRef } from "../../operation/plan.ts";
import { Refusal } from "../../operation/refusal.ts";
import { checkInventory, isListed } from "../common/ownership.ts";
import { readSignerSecret } from "./observe/signer-secret.ts";
import { configurationRef, declaredBy, type ManagedProxyConfiguration } from "./settings/resource.ts";
import { checkAgentCluster, refuseBesideAddonManager } from "./observe/guards.ts";
import type { Settings } from "./settings/index.ts";
import type { State } from "./state.ts";

/** Everything goes, except a signer or a configuration that is the user's. */
export async function planDeletion(
  settings: Settings,
  context: ObserveContext<State>,
  options: DeleteOptions,
): Promise<Deletion<State>> {
  const { runtime, inventory } = context;
  const { force } = options;
  const configuration = configurationRef(settings.block.name);
  const [signer] = await Promise.all([
    readSignerSecret(settings.block, context),
    witnessesOf(settings, context).then((witnesses) => checkInventory(context, witnesses, options)),
    checkAgentCluster(context),
    !force && inventory.length > 0 && refuseBesideAddonManager(runtime, ", or pass --force"),
  ]);

  if (signer.ownersToKeep && isListed(inventory, { cluster: "runtime", ref: configuration }) && !force) {
    throw new Refusal(
      `${describeRef(signer.ref)} holds your signer, and would be garbage-collected with ${describeRef(configuration)}. ` +
        "Remove its owner reference, or pass --force.",
    );
  }
  const theirs = [...(signer.theirs ? [signer.ref] : []), ...(settings.block.fromConfiguration ? [configuration] : [])];
  return { spare: theirs.map((ref) => ({ cluster: "runtime", ref })) };
}

/** The server's Deployment, and the configuration that we would have recorded. */
async function witnessesOf({ block }: Settings, { runtime }: ObserveContext<State>): Promise<ClusterRef[]> {
  const { name, namespace, fromConfiguration, recordConfiguration } = block;
  const configuration = configurationRef(name);
  const input = fromConfiguration ? await runtime.get<ManagedProxyConfiguration>(configuration) : undefined;
  const refs = [
    deploymentRef(input ? declaredBy(input.spec).namespace : namespace, name),
    ...(recordConfiguration && !fromConfiguration ? [configuration] : []),
  ];
  return refs.map((ref) => ({ cluster: "runtime", ref }));
}
