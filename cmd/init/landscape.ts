import { Findings } from "../../src/imports/findings.ts";
import type { Component, Starter } from "../../src/operation/model/component.ts";
import type { Context } from "../context.ts";
import { checkAbsent, DEFAULT_IMPORTS, nextStep, writeForGit, type InitResult } from "./files.ts";
import { checkStarterFlags } from "./trial.ts";

/**
 * Writes starting imports for a landscape. A kubeconfig is not read, and only appears in the suggested next command.
 */
export async function initLandscape({ flags }: Context, component: Component, starter: Starter): Promise<InitResult> {
  const { version = "", imports = DEFAULT_IMPORTS } = flags;
  const findings = new Findings();
  await checkStarterFlags(flags, component, starter, findings);
  checkAbsent("--imports", imports, findings);
  findings.throwIfErrors();

  const given = { version, target: undefined, etcdUrl: undefined, landscape: true };
  const { schema, line } = await writeForGit(imports, { version, ...starter.imports(given) });
  const advice = [...starter.advice(given), "The file names no cluster: give the runtime cluster with --kubeconfig."];
  return { lines: [line, ...advice, nextStep(imports, flags)], fields: { imports, schema, advice } };
}
