import type { FieldPath } from "./table.ts";

/** An `error` is bad input in a field. A `refusal` also ends the run, but is not about any field. */
export type Finding =
  { severity: "error" | "warn"; path: FieldPath; message: string } | { severity: "refusal"; message: string };

/** A certificate or token as it is now, before the plan has run. */
export interface Credential {
  name: string;
  kind: "ca" | "certificate" | "token";
  /** Such as "generated", "adopted", "inline" or "Secret/garden/ca". */
  source: string;
  /** Absent if it never expires. */
  notAfter?: Date;
  /** Absent if Groundwork does not renew it. */
  renewAt?: Date;
}

/** What a plan has to say to the user. */
export interface Report {
  /** One sentence for each key or certificate that is generated, renewed or rotated. */
  keyChanges: string[];
  credentials: Credential[];
  findings: Finding[];
  /** What the user must do before a later run can go on. */
  pending: string[];
}

export function reportOf(...parts: Partial<Report>[]): Report {
  return {
    keyChanges: parts.flatMap(({ keyChanges = [] }) => keyChanges),
    credentials: parts.flatMap(({ credentials = [] }) => credentials),
    findings: parts.flatMap(({ findings = [] }) => findings),
    pending: parts.flatMap(({ pending = [] }) => pending),
  };
}

export function hasFaults(findings: readonly Finding[] = []): boolean {
  return findings.some(({ severity }) => severity !== "warn");
}

export function fault(path: FieldPath | undefined, message: string): Finding {
  return path ? { severity: "error", path, message } : { severity: "refusal", message };
}
