import type { V1Deployment, V1Secret } from "@kubernetes/client-node";
import type { DeletionRules } from "../../operation/index.ts";
import { refuseOtherControlPlane } from "./observe/guards.ts";
import { SIGNER_SECRET, refIn } from "./names.ts";
import type { Settings } from "./settings.ts";
import { whoseSigner } from "./observe/signer.ts";
import type { State } from "./state.ts";

export const deletion: DeletionRules<Settings, State> = {
  traces: ({ namespace }) => [{ cluster: "runtime", ref: refIn(namespace, "deployment") }],

  async guard(settings, { runtime, state }) {
    const deployment = await runtime.get<V1Deployment>(refIn(settings.namespace, "deployment"));
    if (state) refuseOtherControlPlane(settings, state, deployment);
  },

  // Someone may have put their own signer into our Secret, which keeps its marks.
  async plan({ namespace }, { runtime, state }) {
    const ref = refIn(namespace, "secret", SIGNER_SECRET);
    const { secretIsTheirs } = whoseSigner(state?.generated, await runtime.get<V1Secret>(ref));
    return { spare: secretIsTheirs ? [{ cluster: "runtime", ref }] : [] };
  },
};
