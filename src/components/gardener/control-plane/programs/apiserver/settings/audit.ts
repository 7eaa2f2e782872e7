import { posix } from "node:path";
import { has, versionsWith, type GardenerVersion } from "../../../../../../gardener-api/index.ts";
import { checkAuditRule, type FieldPath, type Findings } from "../../../../../../imports/index.ts";
import { configurationPath, type GardenerInput } from "../../../model.ts";

const at = (...path: FieldPath) => configurationPath("gardenerAPIServer", "audit", ...path);

/** The API server's own defaults, in bytes. */
const TRUNCATION = { batch: 10_485_760, event: 102_400 };

/** The container needs these paths, so the log's volume must not be mounted at, above or below any of them. */
const IN_USE = ["/etc", "/dev", "/proc", "/sys", "/gardener-apiserver", "/var/run/secrets", "/run/secrets"];

export function checkAudit({ imports, findings }: GardenerInput, version: GardenerVersion): void {
  const { audit = {} } = imports.gardenerAPIServer.componentConfiguration;
  const anyGroupNeeds = has(version, "library136") ? undefined : versionsWith("library136");
  for (const [index, rule] of (audit.policy?.rules ?? []).entries())
    checkAuditRule(rule, at("policy", "rules", index), findings, anyGroupNeeds);
  if (audit.log) checkLogPath((audit.log.path = posix.normalize(audit.log.path)), findings);

  for (const name of ["log", "webhook"] as const) {
    const { truncateMaxBatchSize, truncateMaxEventSize } = audit[name] ?? {};
    const event = truncateMaxEventSize || TRUNCATION.event;
    if ((truncateMaxBatchSize || TRUNCATION.batch) < event) {
      findings.error(at(name, "truncateMaxBatchSize"), `must be at least truncateMaxEventSize, which is ${event}`);
    }
  }
}

function checkLogPath(path: string, findings: Findings): void {
  if (path === "-") return;
  const folder = posix.join(posix.dirname(path), "/");
  const example = "such as /var/log/audit/audit.log, or - for standard output";
  if (!/^\/[^:\p{Cc}]*[^:/\p{Cc}]$/u.test(path)) {
    findings.error(at("log", "path"), `must be the absolute path of a file, ${example}`);
  } else if (IN_USE.some((used) => `${used}/`.startsWith(folder) || folder.startsWith(`${used}/`))) {
    findings.error(at("log", "path"), `is in a folder that cannot be made writable; choose another, ${example}`);
  }
}
