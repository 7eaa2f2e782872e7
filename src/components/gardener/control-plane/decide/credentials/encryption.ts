import {
  mapConfigurations,
  mapSteps,
  NO_ENCRYPTION,
  planEncryption,
  rulesOf,
  writerFor,
  type ApiServer,
  type Report,
  type Rules,
  type Sources,
  type Step,
  type Steps,
} from "../../../../../credentials/index.ts";
import { describeRef, flagOf, secretRef } from "../../../../../kube/index.ts";
import { liveRules, parseRules, Refusal, stepAsText, type EncryptionStep } from "../../../../../operation/index.ts";
import { NAMESPACE } from "../../../common/names.ts";
import { configurationPath } from "../../model.ts";
import { DEFAULT_ENCRYPTED_RESOURCES, ENCRYPTION_CONFIG } from "../../names.ts";
import { RECORD_NAME } from "../../record.ts";
import type { DecideContext } from "../context.ts";

interface EncryptionDecision {
  steps: Steps<EncryptionStep>;
  /** The context's `known`, plus what this run makes or adopts. */
  known: ReadonlySet<string>;
  report: Partial<Report>;
}

const LIVE_SECRET = describeRef(secretRef(NAMESPACE, ENCRYPTION_CONFIG.name));

const GARDENER_API_SERVER: ApiServer = {
  resources: DEFAULT_ENCRYPTED_RESOURCES,
  // The 2022 default also lists `secrets`, which this API server does not store.
  stores: (pattern) => pattern === "*.*" || pattern.endsWith(".gardener.cloud"),
  names: { block: "gardenerAPIServer.componentConfiguration", secret: LIVE_SECRET, record: RECORD_NAME },
};

function warnOfPlainText({ settings, findings }: DecideContext, { rules, state }: Step): void {
  const plain = DEFAULT_ENCRYPTED_RESOURCES.filter((resource) => writerFor(rules, resource) === "identity");
  if (state.change || plain.length === 0) return;
  const remedy = settings.encryption ? "add them here" : "set encryptionKeyRotation.id to encrypt them";
  findings.warn(
    configurationPath("gardenerAPIServer", "encryption"),
    `${plain.map((name) => name.split(".")[0]).join(", ")} are stored in plain text; ${remedy}`,
  );
}

/** Every place that holds or names an encryption key of Gardener's API server. */
function encryptionSources({ observed, restored, known }: DecideContext): Sources {
  const { state, record, deployments, liveKeys, liveEncryption, trace } = observed;
  const stored = state && mapConfigurations(state.encryption, (text) => parseRules(text, "the state"));

  const mounted = (text: string | undefined): Rules | undefined => {
    if (deployments.apiserver && flagOf(deployments.apiserver, "encryption-provider-config") === undefined)
      return NO_ENCRYPTION;
    return stored || text === undefined
      ? liveRules(text, LIVE_SECRET, stored)
      : parseRules(text, "the running installation");
  };
  return {
    stored,
    mounted: mounted(liveKeys.encryption),
    secret: liveRules(liveEncryption, LIVE_SECRET, stored),
    restored: restored && {
      rules: restored.encryption === undefined ? undefined : parseRules(restored.encryption, "restoreFrom"),
      retired: restored.retired,
    },
    record: record && {
      needed: record.encryptionKeys,
      retired: record.retiredEncryptionKeys ?? [],
      rotationId: record.encryptionRotationId,
    },
    known,
    trace,
  };
}

/** Plans the steps for the encryption keys of Gardener's API server. */
export function decideEncryption(context: DecideContext): EncryptionDecision {
  const { settings, findings, now } = context;
  const { encryptionKeyRotation: rotation, gardenerAPIServer } = settings.imports;
  const plan = planEncryption({
    ...encryptionSources(context),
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
  const { steps, known, keyChanges, pending } = plan;
  warnOfPlainText(context, steps[0]);
  return { steps: mapSteps(steps, stepAsText), known, report: { keyChanges, pending } };
}
