import { configurationOf, rulesOf } from "../../../../credentials/encryption/configuration.ts";
import type { Rules } from "../../../../credentials/encryption/rules.ts";
import type { EncryptionState } from "../../../../credentials/encryption/state.ts";
import { Findings, formatFinding } from "../../../../imports/findings.ts";
import { toYaml } from "../../../../imports/document/yaml.ts";
import { Refusal } from "../../../../operation/refusal.ts";
import { parseEncryption } from "../../settings/api-server/encryption.ts";

export { idOf } from "../../../../credentials/encryption/keys.ts";
export { ciphersFor } from "../../../../credentials/encryption/rules.ts";

/** Rules that the planner leaves alone keep their spelling, so that no pod restarts for it. */
const spellings = new WeakMap<Rules, string>();

/** Undefined, with the reason in `findings`, for text that is no EncryptionConfiguration. */
export function tryParseRules(text: string, findings = new Findings()): Rules | undefined {
  const config = parseEncryption(text, [], findings);
  const rules = config && rulesOf(config);
  if (rules) spellings.set(rules, text);
  return rules;
}

export function parseRules(text: string, source: string, remedy = ""): Rules {
  const findings = new Findings();
  const rules = tryParseRules(text, findings);
  if (rules) return rules;
  throw new Refusal(
    `The encryption configuration in ${source} cannot be used: ${findings.errors.map(formatFinding).join("; ")}${remedy}`,
  );
}

export function rulesText(rules: Rules): string {
  return spellings.get(rules) ?? toYaml(configurationOf(rules));
}

/** The state with each of its configurations in another form. */
export function converted<From, To>(
  { active, change, ...rest }: EncryptionState<From>,
  convert: (configuration: From) => To,
): EncryptionState<To> {
  return { ...rest, active: convert(active), ...(change && { change: { ...change, target: convert(change.target) } }) };
}
