import { tryParseDuration, valueAt, type FieldPath } from "../../../../imports/index.ts";
import { flagOf } from "../../../../kube/index.ts";
import { configurationPath, type DecideContext } from "../../control-plane/index.ts";
import type { FormerInstallation } from "./observe.ts";

/** The API server's flags that limit or record what users do, each with its field in the imports. */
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

/** Warns of each limit that the running installation has, and that the imports would remove or loosen. */
export function warnOfLiftedLimits({ settings: { imports }, observed, findings }: DecideContext): void {
  if (observed.state?.installed) return;
  for (const [flag, field] of Object.entries(LIMITS)) {
    const live = flagOf(observed.deployments.apiserver, flag);
    const path = configurationPath("gardenerAPIServer", ...field);
    const imported = valueAt(imports, path);
    if (!live || (imported !== undefined && !isLonger(imported, live))) continue;
    const given = typeof imported === "string" ? imported : "not set";
    findings.warn(path, `is ${given}, and the running API server has --${flag}=${live}; set it to keep that`);
  }
  const sizes = configurationPath("gardenerAdmissionController", "config", "server", "resourceAdmissionConfiguration");
  if (observed.limitsSizes && valueAt(imports, sizes) === undefined) {
    findings.warn(sizes, "is not set, and the running installation limits the size of objects; set it to keep that");
  }
}

export function warnOfSchedulingChange(
  { settings, findings }: DecideContext,
  { schedulingStrategy: running }: FormerInstallation,
): void {
  const { shoot } = settings.imports.gardenerScheduler.componentConfiguration.config.schedulers;
  const imported = shoot.candidateDeterminationStrategy;
  if (!running || running === imported) return;
  findings.warn(
    configurationPath("gardenerScheduler", "config", "schedulers", "shoot", "candidateDeterminationStrategy"),
    `is ${imported}, and the running scheduler's is ${running}; set it to keep that`,
  );
}
