import { expiriesOf } from "../../credentials/index.ts";
import { secretText } from "../../kube/secret-data.ts";
import type { ObserveContext } from "../../operation/component.ts";
import type { Credential } from "../../operation/plan.ts";
import { storedPair } from "../common/ensure.ts";
import { kubeconfigContents } from "../common/kubeconfig.ts";
import { CLIENT } from "./client-certificate.ts";
import { observeIdentitySecrets } from "./observe.ts";
import type { Settings } from "./settings.ts";
import { findSigners, SIGNER } from "./signer.ts";
import type { State } from "./state.ts";

export async function readCredentials(settings: Settings, context: ObserveContext<State>): Promise<Credential[]> {
  const identity = await observeIdentitySecrets(settings, context);
  const { supplied, generated } = findSigners(settings, { state: context.state, identity }, context.findings);
  const client =
    kubeconfigContents(secretText(identity.kubeconfig, "kubeconfig")).crt ?? storedPair(identity.client).crt;
  return expiriesOf([
    { name: SIGNER, kind: "ca", crt: (supplied ?? generated?.signer)?.crt, source: supplied?.source },
    { name: CLIENT, kind: "certificate", crt: client },
  ]);
}
