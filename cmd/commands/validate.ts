import { Findings, formatFinding } from "../../src/imports/findings.ts";
import { checkClientExpiry } from "../../src/imports/kubeconfig/expiry.ts";
import { labelOf } from "../../src/operation/clusters.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { awaitInput } from "../input.ts";

export async function validateCommand(context: Context): Promise<number> {
  const { format, settings, clusters, locate, warnings: early } = await awaitInput(context);
  const findings = new Findings(locate);
  for (const [name, access] of Object.entries(clusters)) {
    const path = format.clusters?.[name]?.path ?? ["runtimeCluster"];
    checkClientExpiry(access, { label: labelOf({ format }, name), path, now: new Date(), findings });
  }
  await format.validate?.(settings, findings);
  const warnings = [...early, ...findings.warnings].map(formatFinding);
  for (const warning of warnings) context.log.reporter.warn(warning);
  findings.throwIfErrors();

  const json = JSON.stringify({ result: "valid", component: format.name, warnings }, null, 2);
  context.print(context.flags.output === "json" ? json : `The imports for ${format.name} are valid.`);
  return EXIT.done;
}
