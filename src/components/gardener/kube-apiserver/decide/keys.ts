// The kube-apiserver's encryption key, and its key for signing service-account tokens.
import {
  idOf,
  inForce,
  mapConfigurations,
  mapSteps,
  planEncryption,
  planSigningRotation,
  writerFor,
  type ApiServer,
  type EncryptionState,
  type Report,
  type SigningStep,
  type Sources,
  type Steps,
} from "../../../../credentials/index.ts";
import { describeRef, secretRef, secretText } from "../../../../kube/index.ts";
import {
  addFindings,
  liveRules,
  parseRules,
  Refusal,
  stepAsText,
  type EncryptionStep,
} from "../../../../operation/index.ts";
import type { RunMode } from "../../common/context.ts";
import { NAMESPACE } from "../../common/names.ts";
import { ENCRYPTION_SECRET, SERVICE_ACCOUNT_KEYS } from "../names.ts";
import type { KubeApiServerContext } from "./context.ts";

const LIVE_SECRET = describeRef(secretRef(NAMESPACE, ENCRYPTION_SECRET.name));

const KUBE_API_SERVER: ApiServer = {
  resources: ["secrets"],
  stores: () => true,
  names: { block: "virtualGarden.kubeAPIServer", secret: LIVE_SECRET, record: LIVE_SECRET },
};

const SIGNING_NAMES = {
  key: "service-account key",
  field: "virtualGarden.kubeAPIServer.serviceAccountKeyPem",
  formerExport: "virtualGardenKeys",
  record: describeRef(secretRef(NAMESPACE, SERVICE_ACCOUNT_KEYS.name)),
};

const TOKENS_REQUEST =
  "Drop the former service-account key: first renew every token of the virtual garden that is yours, " +
  "then set virtualGarden.rotation.serviceAccountKey.confirmed to";

function parsed(state: EncryptionState<string> | undefined, source: string): EncryptionState | undefined {
  return state && mapConfigurations(state, (text) => parseRules(text, source));
}

function encryptionSources(
  { live, stored: state, restored: exported }: KubeApiServerContext,
  { restoring }: RunMode,
): Sources {
  const restored = parsed(exported?.kubernetes?.encryption, "restoreFrom");
  // A rotation that the loss of the cluster has interrupted goes on. Otherwise its id would count as done.
  const interrupted = restoring && restored?.change ? restored : undefined;
  const found = parsed(state?.kubernetes?.encryption, "the state") ?? interrupted;
  const stored = restoring && found?.change ? { ...found, change: { ...found.change, progress: undefined } } : found;
  const mounted = liveRules(
    secretText(live.secrets[ENCRYPTION_SECRET.name], ENCRYPTION_SECRET.key),
    LIVE_SECRET,
    stored,
  );
  const writer = mounted && writerFor(mounted, "secrets");
  return {
    stored,
    mounted,
    restored: restored && { rules: inForce(restored), retired: restored.retired },
    // A record of the needed keys cannot be kept in the garden, which cannot be read without them. The live Secret
    // serves as the record.
    record:
      writer && writer !== "identity"
        ? { needed: [idOf(writer)], retired: [], rotationId: (stored ?? restored)?.rotationId }
        : undefined,
    known: new Set(),
  };
}

export function decideEncryptionKey(
  context: KubeApiServerContext,

  mode: RunMode,
): { steps: Steps<EncryptionStep>; report: Partial<Report> } {
  const { settings, findings, now } = context;
  const sources = encryptionSources(context, mode);
  const { stored, restored } = sources;
  const plan = planEncryption({
    ...sources,
    further: settings.given.encryptionConfig?.resources?.filter((name) => name !== "secrets") ?? [],
    rotationId: mode.repairing && stored ? stored.rotationId : settings.encryptionRotationId,
    readRetired: mode.restoring ? [...(stored?.retired ?? []), ...(restored?.retired ?? [])].map(idOf) : [],
    server: KUBE_API_SERVER,
    now,
  });
  if ("refusal" in plan) throw new Refusal(plan.refusal);
  const about = (text: string): string => text && `kube-apiserver: ${text}`;
  for (const warning of plan.warnings) findings.warn([], about(warning));
  return {
    steps: mapSteps(plan.steps, (step) => ({ ...stepAsText(step), title: about(step.title) })),
    report: { keyChanges: plan.keyChanges.map(about), pending: plan.pending.map(about) },
  };
}

export async function decideSigningKey(
  { settings, live, stored: state, restored, findings }: KubeApiServerContext,

  { repairing }: RunMode,
): Promise<{ steps: Steps<SigningStep>; report: Report }> {
  const { id, confirmed } = settings.rotation.serviceAccountKey ?? {};
  const stored = state?.kubernetes?.serviceAccount;
  const exported = restored?.kubernetes?.serviceAccount;
  const before = stored ?? exported;
  const secret = live.secrets[SERVICE_ACCOUNT_KEYS.name];
  const { steps, report } = await planSigningRotation({
    names: SIGNING_NAMES,
    given: settings.serviceAccountKey,
    stored,
    restored: exported,
    live: {
      key: secretText(secret, SERVICE_ACCOUNT_KEYS.key),
      accepted: secretText(secret, SERVICE_ACCOUNT_KEYS.accepted),
    },
    id: repairing && before ? before.rotationId : id,
    consent: { confirmed, request: TOKENS_REQUEST },
  });
  addFindings(findings, report.findings);
  if (!steps) throw new Error(`the ${SIGNING_NAMES.key} was neither planned nor refused`);
  return { steps, report };
}
