import {
  child,
  DocumentError,
  itemsAt,
  parseKubeconfig,
  parseTree,
  targetKubeconfig,
} from "../../../../imports/index.ts";
import type { ClusterAccess, FieldPath, Findings } from "../../../../imports/index.ts";
import { configurationPath, type GardenerInput, type Settings } from "../model.ts";

/** Gardener's programs refuse these. */
const REFUSED = [
  "exec",
  "auth-provider",
  "as",
  "client-certificate",
  "client-key",
] satisfies (keyof ClusterAccess["user"])[];

export function checkProgramKubeconfig(text: string, path: FieldPath, findings: Findings): void {
  const access = parseKubeconfig(text, path, findings);
  for (const field of REFUSED.filter((name) => access?.user[name] !== undefined)) {
    findings.error(
      path,
      `the kubeconfig uses ${field}, which Gardener refuses; use a token or an embedded certificate`,
    );
  }
}

export function readWebhookKubeconfigs({ imports, findings }: GardenerInput): Settings["webhookKubeconfigs"] {
  const { audit, admission } = imports.gardenerAPIServer.componentConfiguration;
  const read = (
    target: unknown,
    path: string[],
    check: (text: string, path: FieldPath, findings: Findings) => unknown,
  ) => {
    if (target === undefined) return undefined;
    const found = targetKubeconfig(target, configurationPath("apiserver", ...path, "kubeconfig"), findings);
    if (found) check(found.text, found.path, findings);
    return found?.text;
  };
  return {
    audit: read(audit?.webhook?.kubeconfig, ["audit", "webhook"], parseKubeconfig),
    validating: read(admission?.validatingWebhook?.kubeconfig, ["admission", "validatingWebhook"], checkUsers),
    mutating: read(admission?.mutatingWebhook?.kubeconfig, ["admission", "mutatingWebhook"], checkUsers),
  };
}

/** A kubeconfig for admission webhooks has no cluster or context: a user is chosen by the webhook's host. */
function checkUsers(text: string, path: FieldPath, findings: Findings): void {
  try {
    if (itemsAt(child(parseTree(text), "users")).length > 0) return;
    findings.error(path, "the kubeconfig needs a list of users, each named after a webhook's host or `*`");
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    findings.error(path, `the kubeconfig ${error.message}`);
  }
}
