import { expiriesOf, kubeconfigContents, storedPair } from "../../../credentials/index.ts";
import { secretText } from "../../../kube/index.ts";
import type { Credential, ObserveContext } from "../../../operation/index.ts";
import { CLIENT } from "../decide/client-certificate.ts";
import { observeIdentitySecrets } from "./index.ts";
import type { Settings } from "../settings.ts";
import { findSigners, SIGNER } from "./signer.ts";
import type { State } from "../state.ts";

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
