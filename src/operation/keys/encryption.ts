import { configurationOf, rulesOf } from "../../credentials/encryption/configuration.ts";
import { keysOf, type Rules } from "../../credentials/encryption/rules.ts";
import { mapConfigurations, type EncryptionState } from "../../credentials/encryption/state.ts";
import type { Step } from "../../credentials/encryption/steps.ts";
import { Findings, formatFinding } from "../../imports/findings.ts";
import { toYaml } from "../../imports/document/yaml.ts";
import { Refusal } from "../model/refusal.ts";
import { parseEncryption } from "../../imports/supplied/encryption.ts";

/** A step from the encryption planner, with each configuration as YAML. */
export interface EncryptionStep extends Omit<Step, "state" | "rules"> {
  state: EncryptionState<string>;
  /** What the API server gets. */
  text: string;
}

const SECRET_VALUE = /(?<=secret["']?\s*:\s*["']?)[A-Za-z0-9+/]{22,}=*/g;

/** Rules that the planner does not change keep their original text, so that no pod restarts over a change of format. */
const spellings = new WeakMap<Rules, string>();

/** Gives undefined, with the reason in `findings`, if the text is not an EncryptionConfiguration. */
function tryParseRules(text: string, findings = new Findings()): Rules | undefined {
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

function rulesText(rules: Rules): string {
  return spellings.get(rules) ?? toYaml(configurationOf(rules));
}

/**
 * The rules in a live Secret. A damaged Secret gives undefined, and is then repaired. If it holds a key that the state
 * lacks, this throws instead.
 */
export function liveRules(
  text: string | undefined,
  secret: string,
  stored: EncryptionState | undefined,
): Rules | undefined {
  if (text === undefined) return undefined;
  const held = [...keysOf(stored?.active, stored?.change?.target), ...(stored?.retired ?? [])];
  const holdsMore = text.match(SECRET_VALUE)?.some((value) => !held.some((key) => key.secret.startsWith(value)));
  const remedy = ". It holds a key that the state lacks, so correct it, or keep a copy and delete it.";
  return holdsMore ? parseRules(text, secret, remedy) : tryParseRules(text);
}

export function stepAsText({ rules, state, ...rest }: Step): EncryptionStep {
  return { ...rest, state: mapConfigurations(state, rulesText), text: rulesText(rules) };
}
