import { rulesOf } from "../../../../credentials/encryption/configuration.ts";
import { planEncryption } from "../../../../credentials/encryption/index.ts";
import type { ApiServer } from "../../../../credentials/encryption/request.ts";
import { writerFor } from "../../../../credentials/encryption/rules.ts";
import type { EncryptionState, KeyRecord } from "../../../../credentials/encryption/state.ts";
import type { Step } from "../../../../credentials/encryption/steps.ts";
import { describeRef } from "../../../../kube/objects.ts";
import { Refusal } from "../../../../operation/refusal.ts";
import { DEFAULT_ENCRYPTED_RESOURCES } from "../../names.ts";
import { RECORD } from "../../state/record.ts";
import { configurationPath } from "../../settings/index.ts";
import type { DecideContext, Steps } from "../context.ts";
import { converted, rulesText } from "./configuration.ts";
import { encryptionSources, LIVE_SECRET } from "./source.ts";

export interface EncryptionStep {
  state: EncryptionState<string>;
  /** What the API server gets. */
  text: string;
  record: KeyRecord;
  /** Resources and wildcards to rewrite in this step. */
  rewrite?: string[];
}

const GARDENER_API_SERVER: ApiServer = {
  resources: DEFAULT_ENCRYPTED_RESOURCES,
  // The 2022 default also lists `secrets`, which this API server does not store.
  stores: (pattern) => pattern === "*.*" || pattern.endsWith(".gardener.cloud"),
  names: {
    block: "gardenerAPIServer.componentConfiguration",
    secret: LIVE_SECRET,
    record: `garden's ${describeRef(RECORD)}`,
  },
};

function warnOfPlainText({ settings, findings }: DecideContext, { rules, state }: Step): void {
  const plain = DEFAULT_ENCRYPTED_RESOURCES.filter((resource) => writerFor(rules, resource) === "identity");
  if (state.change || plain.length === 0) return;
  const remedy = settings.encryption ? "add them here" : "set encryptionKeyRotation.id to encrypt them";
  findings.warn(
    configurationPath("apiserver", "encryption"),
    `${plain.map((name) => name.split(".")[0]).join(", ")} are stored in plain text; ${remedy}`,
  );
}

function asText({ rules, state, ...rest }: Step): EncryptionStep & { title: string } {
  return { ...rest, state: converted(state, rulesText), text: rulesText(rules) };
}

/** Asks the planner for the steps of Gardener's API server. */
export function decideEncryption(deciding: DecideContext): Steps<EncryptionStep> {
  const { settings, findings, known, now } = deciding;
  const { encryptionKeyRotation: rotation, gardenerAPIServer } = settings.imports;
  const plan = planEncryption({
    ...encryptionSources(deciding),
    given: settings.encryption && rulesOf(settings.encryption),
    further: gardenerAPIServer.componentConfiguration.encryptedResources,
    rotationId: rotation.id,
    readRetired: rotation.readRetiredKeys ?? [],
    server: GARDENER_API_SERVER,
    now,
  });
  if ("refusal" in plan) throw new Refusal(plan.refusal);

  for (const { index, message } of plan.badNames)
    findings.error(["encryptionKeyRotation", "readRetiredKeys", index], message);
  for (const warning of plan.warnings) findings.warn([], warning);
  deciding.keyChanges.push(...plan.keyChanges);
  deciding.pending.push(...plan.pending);
  known.clear();
  for (const fingerprint of plan.known) known.add(fingerprint);

  const [first, ...later] = plan.steps;
  warnOfPlainText(deciding, first);
  return [asText(first), ...later.map(asText)];
}
