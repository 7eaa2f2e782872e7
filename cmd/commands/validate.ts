import { Findings, formatFinding } from "../../src/imports/findings.ts";
import { checkClientExpiry } from "../../src/imports/kubeconfig/expiry.ts";
import { firstInput, partsOf } from "../../src/operation/parts/list.ts";
import { labelOf } from "../../src/operation/model/clusters.ts";
import type { RunInput } from "../../src/operation/session/session.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { readInput } from "../input.ts";

async function check(
  { format, settings, clusters, locate, warnings }: RunInput,
  seen: Set<unknown>,
): Promise<Findings> {
  const findings = new Findings(locate);
  findings.warnings.push(...warnings);
  for (const [name, access] of Object.entries(clusters).filter(([, one]) => !seen.has(one))) {
    const path = format.clusters?.[name]?.path ?? ["runtimeCluster"];
    checkClientExpiry(access, { label: labelOf({ format }, name), path, now: new Date(), findings });
    seen.add(access);
  }
  await format.validate?.(settings, findings);
  return findings;
}

export async function validateCommand(context: Context): Promise<number> {
  const { parts } = await readInput(context, { offline: true });
  const findings = new Findings();
  const seen = new Set();
  for (const { input } of partsOf(parts)) {
    const { errors, warnings } = await check(input, seen);
    findings.errors.push(...errors);
    findings.warnings.push(...warnings);
  }
  const warnings = findings.warnings.map(formatFinding);
  for (const warning of warnings) context.log.reporter.warn(warning);
  findings.throwIfErrors();

  const component = firstInput(parts).format.name;
  const partNames = parts.foundation && partsOf(parts).map(({ name }) => name);
  const json = JSON.stringify({ result: "valid", component, parts: partNames, warnings }, null, 2);
  context.print(
    context.flags.output === "json" ? json : `The imports for ${partNames?.join(", ") ?? component} are valid.`,
  );
  return EXIT.done;
}
