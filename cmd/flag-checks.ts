import { Findings } from "../src/imports/findings.ts";
import type { Flags } from "./flags.ts";

const NAMESPACE = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

/**
 * Throws an `InputError` for values that no command can use. An empty value usually comes from a shell variable that is
 * not set, so it never stands for the default.
 */
export function checkFlagValues(flags: Flags): void {
  const findings = new Findings();
  const isEmpty = (value: unknown): boolean => typeof value === "string" && value.trim() === "";
  for (const [key, value] of Object.entries(flags)) {
    const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    if ([value].flat().some(isEmpty)) findings.error([flag], "is empty; give a value, or leave the flag out");
  }
  const { namespace } = flags;
  if (namespace !== undefined && !isEmpty(namespace) && !NAMESPACE.test(namespace)) {
    findings.error(["--namespace"], "must be the name of a namespace, such as garden");
  }
  findings.throwIfErrors();
}
