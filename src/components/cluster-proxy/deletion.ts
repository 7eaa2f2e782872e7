import { deploymentRef, describeRef } from "../../kube/index.ts";
import { isListed, Refusal, type DeletionRules } from "../../operation/index.ts";
import { checkAgentCluster, refuseBesideAddonManager } from "./observe/guards.ts";
import { readSignerSecret } from "./observe/signer-secret.ts";
import type { Settings } from "./settings/index.ts";
import { configurationRef, declaredBy, type ManagedProxyConfiguration } from "./settings/resource.ts";
import type { State } from "./state.ts";

export const deletion: DeletionRules<Settings, State> = {
  // The server's Deployment, and the configuration that we would have recorded.
  async traces({ block }, { runtime }) {
    const { name, namespace, fromConfiguration, recordConfiguration } = block;
    const configuration = configurationRef(name);
    const input = fromConfiguration ? await runtime.get<ManagedProxyConfiguration>(configuration) : undefined;
    const refs = [
      deploymentRef(input ? declaredBy(input.spec).namespace : namespace, name),
      ...(recordConfiguration && !fromConfiguration ? [configuration] : []),
    ];
    return refs.map((ref) => ({ cluster: "runtime", ref }));
  },

  async guard({ block }, context) {
    const { runtime, inventory } = context;
    if (inventory.length > 0) await refuseBesideAddonManager(runtime, ", or pass --force");
    const configuration = configurationRef(block.name);
    const signer = await readSignerSecret(block, context);
    if (!signer.ownersToKeep || !isListed(inventory, { cluster: "runtime", ref: configuration })) return;
    throw new Refusal(
      `${describeRef(signer.ref)} holds your signer, and would be garbage-collected with ${describeRef(configuration)}. ` +
        "Remove its owner reference, or pass --force.",
    );
  },

  // A signer or a configuration that now belongs to the user is not deleted.
  async plan({ block }, context) {
    const [signer] = await Promise.all([readSignerSecret(block, context), checkAgentCluster(context)]);
    const usersObjects = [
      ...(signer.isForeign ? [signer.ref] : []),
      ...(block.fromConfiguration ? [configurationRef(block.name)] : []),
    ];
    return { spare: usersObjects.map((ref) => ({ cluster: "runtime", ref })) };
  },
};
