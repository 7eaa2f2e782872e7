// The credentials with which the pods of an admission component call a virtual garden.
import type { V1Secret } from "@kubernetes/client-node";
import { tokenSuffix } from "../../../credentials/index.ts";
import type { GardenForPods } from "../../../gardener-api/index.ts";
import { secretRef, secretText, type ObjectRef } from "../../../kube/index.ts";
import { checkTokens, type LiveToken, type ObserveContext } from "../../../operation/index.ts";
import { accessSecretOf, accountOf } from "../names.ts";

export interface ObservedToken extends LiveToken {
  /** The token Secret in the garden, unless the pods get an expiring token. */
  secret: ObjectRef | undefined;
}

export async function observeToken(
  extension: string,
  { tokenRequest, signer }: Pick<GardenForPods, "tokenRequest"> & { signer: string | undefined },
  { cluster, runtime, now }: ObserveContext<unknown>,
): Promise<ObservedToken> {
  const garden = cluster("garden");
  const ref = accountOf(extension);
  // A new key gets a new Secret, so that the token of the old pods works until they are gone.
  const name = `${ref.name}-token${signer ? tokenSuffix(signer) : ""}`;
  const tokenSecret = tokenRequest ? undefined : secretRef(ref.namespace ?? "", name);
  const [account, secret, access] = await Promise.all([
    garden.get(ref),
    tokenSecret && garden.get<V1Secret>(tokenSecret),
    runtime.get<V1Secret>(accessSecretOf(extension)),
  ]);
  const live = await checkTokens(garden, { account, secret, mounted: secretText(access, "token"), signer }, now);
  return { ...live, secret: tokenSecret };
}
