import type { V1Deployment, V1Secret } from "@kubernetes/client-node";
import type { DeletionRules } from "../../operation/index.ts";
import { SIGNER_SECRET, refIn } from "./names.ts";
import { refuseOtherControlPlane } from "./observe/guards.ts";
import { signerOwnership } from "./observe/signer.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";

export const deletion: DeletionRules<Settings, State> = {
  traces: ({ namespace }) => [{ cluster: "runtime", ref: refIn(namespace, "deployment") }],

  async guard(settings, { runtime, state }) {
    const deployment = await runtime.get<V1Deployment>(refIn(settings.namespace, "deployment"));
    if (state) refuseOtherControlPlane(settings, state, deployment);
  },

  // The user may have put their own signer into our Secret. The Secret then still has our marks, but must not be
  // deleted.
  async plan({ namespace }, { runtime, state }) {
    const ref = refIn(namespace, "secret", SIGNER_SECRET);
    const { isSecretForeign } = signerOwnership(state?.generated, await runtime.get<V1Secret>(ref));
    return { spare: isSecretForeign ? [{ cluster: "runtime", ref }] : [] };
  },
};
