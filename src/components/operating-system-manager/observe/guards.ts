import type { V1Secret } from "@kubernetes/client-node";
import { describeRef, secretRef, secretText } from "../../../kube/index.ts";
import { hostedCluster, trustsNoneOf, type ObserveContext } from "../../../operation/index.ts";
import { SECRETS } from "../names.ts";
import { HOOK_REFS, registrationOf, type Hooks } from "../objects/hooks.ts";
import type { Settings } from "../settings/model.ts";
import type { State } from "../state.ts";

/**
 * Why the webhook configurations belong to another installation, if they do: both trust another CA. If only one does,
 * it may have been edited by hand.
 */
export async function foreignOwnerReason(
  { namespace }: Settings,
  context: ObserveContext<State>,
): Promise<string | undefined> {
  const [serving, ...hooks] = await Promise.all([
    context.runtime.get<V1Secret>(secretRef(namespace, SECRETS.webhookServing)),
    ...HOOK_REFS.map((ref) => hostedCluster(context).get<Hooks>(ref)),
  ]);
  const ours = [context.state?.signers, secretText(serving, "tls.crt")];
  const foreign = hooks.every((live) => live && trustsNoneOf(registrationOf(live)?.caBundle, ours));
  return foreign ? `${HOOK_REFS.map(describeRef).join(" and ")} trust another CA` : undefined;
}
