/** Where a value stands in an input file: `["defaultDomains", 0, "domain"]`. */
export type FieldPath = readonly (string | number)[];

export interface Finding {
  path: FieldPath;
  /** What is wrong and, where known, the remedy. It never quotes a secret value. */
  message: string;
  file?: string;
  line?: number;
}

/**
 * Finds the file and line of a field, or of its nearest parent. For a part of a landscape, it also gives the field's
 * path in the whole file.
 */
export type Locate = (path: FieldPath) => Partial<Pick<Finding, "file" | "line" | "path">>;

/** Bad input, found before anything was written. */
export class InputError extends Error {
  readonly findings: readonly Finding[];

  constructor(findings: readonly Finding[]) {
    super(findings.map(formatFinding).join("\n"));
    this.name = "InputError";
    this.findings = findings;
  }
}

/** Collects what is wrong with the input, so that all of it is reported at once. */
export class Findings {
  readonly errors: Finding[] = [];
  readonly warnings: Finding[] = [];
  readonly locate: Locate;

  constructor(locate: Locate = () => ({})) {
    this.locate = locate;
  }

  error(path: FieldPath, message: string): void {
    this.errors.push({ path, message, ...this.locate(path) });
  }

  /** An empty path makes it a warning about the run as a whole. */
  warn(path: FieldPath, message: string): void {
    this.warnings.push({ path, message, ...(path.length > 0 ? this.locate(path) : {}) });
  }

  throwIfErrors(): void {
    if (this.errors.length > 0) throw new InputError(this.errors);
  }
}

export function formatPath(path: FieldPath): string {
  return path
    .map((step, index) => {
      if (typeof step === "number") return `[${step}]`;
      if (!/^[\w-]+$/.test(step)) return `[${JSON.stringify(step)}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join("");
}

export function formatFinding({ path, message, file, line }: Finding): string {
  const place = file !== undefined && line !== undefined ? `${file}:${line}` : file;
  return [place, formatPath(path), message].filter(Boolean).join(": ");
}
