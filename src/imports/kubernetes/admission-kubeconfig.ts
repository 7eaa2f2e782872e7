import { child, DocumentError, itemsAt } from "../document/tree.ts";
import { parseTree } from "../document/yaml.ts";
import type { FieldPath, Findings } from "../findings.ts";

/** A kubeconfig for admission webhooks has no cluster or context: a user is chosen by the webhook's host. */
export function checkWebhookUsers(text: string, path: FieldPath, findings: Findings): void {
  try {
    if (itemsAt(child(parseTree(text), "users")).length > 0) return;
    findings.error(path, "the kubeconfig needs a list of users, each named after a webhook's host or `*`");
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    findings.error(path, `the kubeconfig ${error.message}`);
  }
}
