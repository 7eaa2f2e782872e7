import type { V1Secret } from "@kubernetes/client-node";
import { expiriesOf } from "../../../credentials/index.ts";
import type { ObserveContext } from "../../../operation/component.ts";
import type { Credential } from "../../../operation/plan.ts";
import { storedPair } from "../../../credentials/stored-pair.ts";
import { existingConfiguration } from "../decide/index.ts";
import { Manager } from "./index.ts";
import type { Settings } from "../settings/index.ts";
import type { State } from "../state.ts";
import { leavesOf, nameOf } from "../settings/leaves.ts";
import { inspectSignerSecret, signerRef } from "./signer-secret.ts";

/** The signer and the leaves on the hub. */
export async function readCredentials(settings: Settings, context: ObserveContext<State>): Promise<Credential[]> {
  const manager = new Manager(context);
  await manager.watch("runtime", signerRef(settings));
  const { held, theirs } = inspectSignerSecret(manager, settings);
  const given = settings.inlineSigner ?? (theirs ? held : undefined);
  const signer = given ?? context.state?.generated ?? held;
  const configuration = settings.configuration ?? (await existingConfiguration(manager, settings));
  const leaves = leavesOf(configuration, settings.block).map(async (leaf) => {
    const { crt } = storedPair(await manager.watch<V1Secret>(leaf.cluster, leaf.ref));
    return { name: nameOf(leaf), kind: "certificate" as const, crt };
  });
  return expiriesOf([
    { name: "signer", kind: "ca", crt: signer?.crt, source: given?.source },
    ...(await Promise.all(leaves)),
  ]);
}
