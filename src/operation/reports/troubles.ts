import type { Credential } from "../model/plan.ts";
import type { StatusReport } from "../commands/status.ts";
import type { CredentialState } from "./types.ts";

/** For a credential that only its owner can renew. */
const EXPIRES_SOON_MS = 30 * 86_400_000;

export function stateOf({ notAfter, renewAt }: Credential, now: Date): CredentialState {
  if (!notAfter) return "valid";
  if (notAfter <= now) return "expired";
  if (renewAt) return renewAt <= now ? "renewal due" : "valid";
  return notAfter.getTime() - now.getTime() < EXPIRES_SOON_MS ? "expires soon" : "valid";
}

export function differing({ changes }: StatusReport): StatusReport["changes"] {
  return changes.filter(({ outcome }) => outcome !== "unchanged");
}

/** A few words for each thing that makes `status` exit 3. */
export function troublesOf(report: StatusReport): string[] {
  const unchecked = report.problems.length > 0 ? ["not compared with the imports"] : [];
  if (report.installed === undefined) return ["state unknown"];
  if (!report.installed) return ["not installed", ...unchecked];
  const counts = {
    "not ready": report.health.filter(({ readiness }) => readiness.state !== "ready").length,
    "not as desired": differing(report).length,
    "due for renewal": report.credentials.filter((credential) => stateOf(credential, report.now) !== "valid").length,
    pending: report.steps.length + report.pending.length,
  };
  return [...Object.entries(counts).flatMap(([what, count]) => (count > 0 ? [`${count} ${what}`] : [])), ...unchecked];
}
