import {
  checkWebhookUsers,
  parseKubeconfig,
  targetKubeconfig,
  userFieldsIn,
  type FieldPath,
  type Findings,
} from "../../../../../imports/index.ts";
import { configurationPath, type ControlPlaneSettings, type GardenerInput } from "../../model.ts";
import type { Role } from "../../names.ts";

/** All programs except the API server exit if any user in the kubeconfig has one of these fields. */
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

export function readWebhookKubeconfigs({
  imports,
  findings,
}: GardenerInput): ControlPlaneSettings["webhookKubeconfigs"] {
  const { audit, admission } = imports.gardenerAPIServer.componentConfiguration;
  const read = (
    target: unknown,
    path: string[],
    check: (text: string, path: FieldPath, findings: Findings) => unknown,
  ) => {
    if (target === undefined) return undefined;
    const found = targetKubeconfig(target, configurationPath("gardenerAPIServer", ...path, "kubeconfig"), findings);
    if (found) check(found.text, found.path, findings);
    return found?.text;
  };
  return {
    audit: read(audit?.webhook?.kubeconfig, ["audit", "webhook"], parseKubeconfig),
    validating: read(admission?.validatingWebhook?.kubeconfig, ["admission", "validatingWebhook"], checkWebhookUsers),
    mutating: read(admission?.mutatingWebhook?.kubeconfig, ["admission", "mutatingWebhook"], checkWebhookUsers),
  };
}
