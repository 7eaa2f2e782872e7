import type { Imports } from "../../../schemas/operating-system-manager/types.ts";
import { parseDuration } from "../../imports/index.ts";
import { checkAuthority, HOSTED_CLUSTER, type Component } from "../../operation/index.ts";
import { decide } from "./decide/index.ts";
import { deletion } from "./deletion.ts";
import { BLOCK, Name } from "./names.ts";
import { foreignOwnerReason } from "./observe/guards.ts";
import { observe, readCredentials, type Observed } from "./observe/index.ts";
import { configure } from "./settings/index.ts";
import { type Settings } from "./settings/model.ts";
import { starter } from "./starter.ts";
import type { State } from "./state.ts";

export { tlsServingCertificateReconciler } from "./decide/certificates.ts";
export {
  deploymentReconciler,
  deploymentReconcilerWithoutInitWrapper,
  serviceAccountReconciler,
} from "./objects/controller.ts";
export { resourcesForDeletion } from "./deletion.ts";
export { Name, Tag } from "./names.ts";
export { serviceReconciler, webhookDeploymentReconciler } from "./objects/webhook.ts";

export const operatingSystemManager: Component<Imports, Settings, Observed, State> = {
  name: Name,
  block: BLOCK,
  starter,
  configure,
  clusters: { second: HOSTED_CLUSTER },
  home: ({ namespace }) => ({ name: Name, namespace }),
  advice: { withoutFixedUser: `${BLOCK}.platformAssignsUser: true` },
  // `reconcile` checks the CA in `observe`. `configure` does not, so that an expired CA cannot block `delete`.
  validate: async ({ inlineCA, certificateValidity }, findings) => {
    const leafValidityMs = parseDuration(certificateValidity);
    if (inlineCA) checkAuthority(inlineCA, { findings, now: new Date(), leafValidityMs });
  },
  waves: ["crds", "prerequisites", "workloads", "webhook-configurations"],
  observe,
  decide,
  status: { readCredentials },
  deletion,
  identity: { foreignOwnerReason },
};
