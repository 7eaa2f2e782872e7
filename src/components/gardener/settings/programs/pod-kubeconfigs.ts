import { checkWebhookUsers, parseKubeconfig, targetKubeconfig, userFieldsIn } from "../../../../imports/index.ts";
import type { FieldPath, Findings } from "../../../../imports/index.ts";
import type { Role } from "../../names.ts";
import { configurationPath, type GardenerInput, type Settings } from "../model.ts";

/** The programs but the API server exit on these, in any user of the file. */
const REFUSED = ["exec", "auth-provider", "as", "as-groups", "client-certificate", "client-key"];

export function checkProgramKubeconfig(role: Role, text: string, path: FieldPath, findings: Findings): void {
  if (!parseKubeconfig(text, path, findings) || role === "apiserver") return;
  const used = userFieldsIn(text);
  for (const field of REFUSED.filter((name) => used.has(name))) {
    findings.error(
      path,
      `the kubeconfig uses ${field}, which Gardener refuses even in a user that is not the current one; ` +
        "use a token or an embedded certificate",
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
