import { expiriesOf, kubeconfigContents, storedPair } from "../../../credentials/index.ts";
import { secretText } from "../../../kube/index.ts";
import type { Credential, ObserveContext } from "../../../operation/index.ts";
import { CLIENT_NAME, SIGNER_NAME } from "../names.ts";
import type { Settings } from "../settings.ts";
import type { State } from "../state.ts";
import { observeIdentitySecrets } from "./index.ts";
import { findSigners } from "./signer.ts";

export async function readCredentials(settings: Settings, context: ObserveContext<State>): Promise<Credential[]> {
  const identity = await observeIdentitySecrets(settings, context);
  const { supplied, generated } = findSigners(settings, { state: context.state, identity }, context.findings);
  const client =
    kubeconfigContents(secretText(identity.kubeconfig, "kubeconfig")).crt ?? storedPair(identity.client).crt;
  return expiriesOf([
    { name: SIGNER_NAME, kind: "ca", crt: (supplied ?? generated?.signer)?.crt, source: supplied?.source },
    { name: CLIENT_NAME, kind: "certificate", crt: client },
  ]);
}
