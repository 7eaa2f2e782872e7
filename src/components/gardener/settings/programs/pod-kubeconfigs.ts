import { checkWebhookUsers, parseKubeconfig, targetKubeconfig } from "../../../../imports/index.ts";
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
    validating: read(admission?.validatingWebhook?.kubeconfig, ["admission", "validatingWebhook"], checkWebhookUsers),
    mutating: read(admission?.mutatingWebhook?.kubeconfig, ["admission", "mutatingWebhook"], checkWebhookUsers),
  };
}
