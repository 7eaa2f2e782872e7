import { tryParseDuration, valueAt, type FieldPath } from "../../../imports/index.ts";
import { flagOf } from "../../../kube/index.ts";
import { configurationPath } from "../settings/index.ts";
import type { DecideContext } from "./context.ts";

/** The API server's flags that limit or record what users do, each with its field. */
const LIMITS: Record<string, FieldPath> = {
  "enable-admission-plugins": ["admission", "enableAdmissionPlugins"],
  "audit-log-path": ["audit", "log"],
  "audit-webhook-config-file": ["audit", "webhook"],
  "shoot-admin-kubeconfig-max-expiration": ["shootAdminKubeconfigMaxExpiration"],
  "shoot-viewer-kubeconfig-max-expiration": ["shootViewerKubeconfigMaxExpiration"],
  "workload-identity-token-max-expiration": ["workloadIdentity", "maxExpiration"],
};

function isLonger(duration: unknown, than: string): boolean {
  return typeof duration === "string" && (tryParseDuration(duration) ?? 0) > (tryParseDuration(than) ?? Infinity);
}

/** Warns of each limit of a former installer's that the imports would lift. */
export function checkLoosened({ settings: { imports }, observed, findings }: DecideContext): void {
  if (observed.state?.installed) return;
  for (const [flag, field] of Object.entries(LIMITS)) {
    const live = flagOf(observed.deployments.apiserver, flag);
    const path = configurationPath("apiserver", ...field);
    const imported = valueAt(imports, path);
    if (!live || (imported !== undefined && !isLonger(imported, live))) continue;
    const given = typeof imported === "string" ? imported : "not set";
    findings.warn(path, `is ${given}, and the running API server has --${flag}=${live}; set it to keep that`);
  }
  const sizes = configurationPath("admission-controller", "config", "server", "resourceAdmissionConfiguration");
  if (observed.limitsSizes && valueAt(imports, sizes) === undefined) {
    findings.warn(sizes, "is not set, and the running installation limits the size of objects; set it to keep that");
  }
}
