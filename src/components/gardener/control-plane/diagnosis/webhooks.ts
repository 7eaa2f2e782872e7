import type { V1ValidatingWebhook, V1ValidatingWebhookConfiguration } from "@kubernetes/client-node";
import { describeRef, hasStatus, messageOf, selects, type Cluster } from "../../../../kube/index.ts";
import type { Examination, Verdict } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import { webhooksRef } from "../names.ts";

export const WEBHOOK_CONFIGURATIONS = [webhooksRef("Validating"), webhooksRef("Mutating")];

/** The webhook for this label is called in every namespace, so a dry run of this object needs no Project. */
const labels = { "gardener.cloud/update-restriction": "true" };
const TRIAL = {
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace: NAMESPACE, name: "groundwork-diagnose", labels },
};

/** The garden gives up on a webhook that does not answer after this long, and then names the webhook. */
const HOOK_TIMEOUT_MS = 10_000;

const subject = "webhook call";
const REPAIR = "Run reconcile, which repairs the admission controller's Service, the webhooks and their trust.";

function isCalledForTrial({ objectSelector }: V1ValidatingWebhook): boolean {
  return selects(objectSelector, labels) && !selects(objectSelector, {});
}

function endpointOf({ clientConfig: { url, service, caBundle } }: V1ValidatingWebhook): string {
  return JSON.stringify([url && new URL(url).host, service?.namespace, service?.name, service?.port, caBundle]);
}

/** Has the garden call the admission controller, by a dry run that stores nothing. Any answer will do, a denial too. */
async function call(garden: Cluster): Promise<Verdict> {
  const reached: Verdict = { subject, state: "ok", detail: "the garden reaches the admission controller" };
  try {
    await garden.with({ timeoutMs: garden.settings.timeoutMs + HOOK_TIMEOUT_MS }).create(TRIAL, { dryRun: true });
    return reached;
  } catch (error) {
    const text = messageOf(error);
    if (/admission webhook "[^"]*gardener\.cloud" denied/.test(text)) return reached;
    if (hasStatus(error, 400, 401, 403, 404, 422)) throw error;
    const remedy = `${REPAIR} If that changes nothing, check DNS and the network policies between the garden's kube-apiserver and it.`;
    return { subject, state: "broken", detail: text.replace(/^.*?(?=failed calling webhook)/, ""), remedy };
  }
}

export async function checkWebhooks(garden: Cluster, { isListed }: Examination): Promise<Verdict[]> {
  const read = WEBHOOK_CONFIGURATIONS.map(async (ref) => ({
    ref,
    live: await garden.get<V1ValidatingWebhookConfiguration>(ref),
  }));
  const found = await Promise.all(read);
  const missing = found
    .filter(({ ref, live }) => !live && isListed(ref))
    .map(({ ref }): Verdict => ({
      subject: describeRef(ref),
      state: "broken",
      detail: "it does not exist",
      remedy: REPAIR,
    }));
  const hooks = found.flatMap(({ live }) => live?.webhooks ?? []);
  if (hooks.length === 0)
    return missing.length > 0 ? missing : [{ subject, state: "ok", detail: "none is registered" }];
  const tried = hooks.find(isCalledForTrial);
  if (!tried) return [...missing, { subject, state: "unknown", detail: "no webhook can be tried without a Project" }];

  const others = hooks.filter((hook) => endpointOf(hook) !== endpointOf(tried)).map(({ name }) => name);
  const detail = `the address or CA of ${others.join(", ")} differs from that of the webhook that was called`;
  const differing: Verdict[] =
    others.length > 0 ? [{ subject: "webhooks", state: "degraded", detail, remedy: REPAIR }] : [];
  return [...missing, await call(garden), ...differing];
}
