import type { Imports } from "../../../schemas/cluster-proxy/types.ts";
import { InputError } from "../../imports/index.ts";
import { checkAuthority, HOSTED_CLUSTER, Refusal, type Component } from "../../operation/index.ts";
import { managedProxyConfigurationReconciler } from "./decide/index.ts";
import { observedStatus } from "./decide/status.ts";
import { deletion } from "./deletion.ts";
import { exportsOwner } from "./exports.ts";
import { BLOCK, NAME } from "./names.ts";
import { readCredentials } from "./observe/expiries.ts";
import { foreignOwnerReason } from "./observe/guards.ts";
import { observe, readProxy, type Observed } from "./observe/index.ts";
import { configure, type Settings } from "./settings/index.ts";
import { leafOptions } from "./settings/leaves.ts";
import { starter } from "./starter.ts";
import type { State } from "./state.ts";

/** Reverse tunnels from a managed cluster to a hub, as in Open Cluster Management but without its add-on manager. */
export const clusterProxy: Component<Imports, Settings, Observed, State> = {
  name: NAME,
  block: BLOCK,
  configure,
  starter,
  clusters: {
    second: {
      ...HOSTED_CLUSTER,
      label: "managed cluster",
      used: ({ hostedCluster, clusterProxy: { agent } }) => Boolean(agent ?? hostedCluster),
    },
  },
  home: ({ block }) => ({ name: NAME, namespace: block.namespace }),

  // `reconcile` checks the signer when it chooses one. `configure` does not, so that an expired signer cannot block
  // `delete`.
  validate: async ({ block, inlineSigner }, findings) => {
    const leafValidityMs = leafOptions(block).validityMs;
    if (inlineSigner) checkAuthority(inlineSigner, { findings, now: new Date(), leafValidityMs });
  },

  waves: ["crds", "configuration", "service-resolvers", "entry-point", "signer", "certificates", "server", "agent"],
  observe,
  decide: managedProxyConfigurationReconciler,
  deletion,
  exportsOwner,
  identity: { foreignOwnerReason: (_settings, context) => foreignOwnerReason(context) },

  status: {
    readCredentials,
    async describeFailure(settings, context, { cause }) {
      // A refusal and an input error both promise that nothing was written.
      if (cause instanceof Refusal || cause instanceof InputError) return [];
      return observedStatus(settings.block, await readProxy(settings, context), context.now);
    },
  },
};
