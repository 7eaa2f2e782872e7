import { expiriesOf, storedPair } from "../../../credentials/index.ts";
import type { Credential, ObserveContext } from "../../../operation/index.ts";
import type { Settings } from "../settings/index.ts";
import { leavesOf } from "../settings/leaves.ts";
import type { State } from "../state.ts";
import { configurationOf, readLeafSecrets } from "./index.ts";
import { readSignerSecret } from "./signer-secret.ts";

/** The signer and the leaves on the hub. */
export async function readCredentials(settings: Settings, context: ObserveContext<State>): Promise<Credential[]> {
  const { storedSigner, isForeign } = await readSignerSecret(settings.block, context);
  const given = settings.inlineSigner ?? (isForeign ? storedSigner : undefined);
  const signer = given ?? context.state?.generated ?? storedSigner;
  const leaves = leavesOf(await configurationOf(settings, context), settings.block);
  const secrets = await readLeafSecrets(leaves, context);
  return expiriesOf([
    { name: "signer", kind: "ca", crt: signer?.crt, source: given?.source },
    ...leaves.map(({ id, name }) => ({ name, kind: "certificate" as const, crt: storedPair(secrets[id]).crt })),
  ]);
}
