import { withSecretName, leafAt, planLeafRotation } from "../../../credentials/index.ts";
import type { Findings } from "../../../imports/index.ts";
import { inHosted, requireChain, type Plan, type Stage } from "../../../operation/index.ts";
import { attempt, bundleOf, isSignedBy, parseCertificate } from "../../../pki/index.ts";
import type { LeafId } from "../names.ts";
import { hookConfigurations } from "../objects/hooks.ts";
import type { Observed } from "../observe/index.ts";
import type { Settings } from "../settings/model.ts";
import type { State } from "../state.ts";
import { chainTable, clientLeaf, servingLeaf, tlsServingCertificateReconciler } from "./certificates.ts";
import { stage } from "./stage.ts";

/**
 * Plans one stage, unless the CA or the webhook's host changes. Then the first stage supports both the old and the new
 * one, and a second stage drops the old one when no pod or webhook configuration needs it.
 */
export async function decide(
  settings: Settings,
  observed: Observed,
  { now, findings }: { now: Date; findings: Findings },
): Promise<Plan<State>> {
  const { ca, serverCA, state } = observed;
  const live = Object.values(observed.leaves).map(({ crt }) => crt);
  const { rotation, toStore } = planLeafRotation(settings.rotation, state, live);
  const chain = await requireChain(chainTable(settings, observed), { findings, now, rotation });
  const [step, narrow] = chain.steps;
  const client = (id: LeafId) => clientLeaf(settings, id, leafAt(chain, step, id), serverCA);
  const leaves = {
    webhookServing: servingLeaf(settings, leafAt(chain, step, "webhookServing"), ca.crt),
    controllerClient: client("controllerClient"),
    webhookClient: client("webhookClient"),
  };
  const finalServing = await tlsServingCertificateReconciler(settings, {
    ca,
    current: leaves.webhookServing.pair,
    now,
  });
  warnIfUntrusted(leaves.controllerClient.pair.crt, observed, findings);

  const stateWith = (former: string): State => ({
    ...toStore,
    signers: bundleOf(parseCertificate(ca.crt).pem, former),
  });
  const trusted = bundleOf(ca.crt, step.former);
  const first = stage(settings, observed, { title: "Deploy", leaves, trusted, state: stateWith(step.former) });
  const stages: [Stage<State>, ...Stage<State>[]] = [narrow ? withTrustWave(first, observed, trusted) : first];
  if (narrow || finalServing.keyChanges.length > 0) {
    const title = narrow ? "Stop trusting the webhook's former CA" : "Drop the webhook's former host name";
    const final = { ...leaves, webhookServing: finalServing };
    stages.push(stage(settings, observed, { title, leaves: final, trusted: ca.crt, state: stateWith("") }));
  }

  return {
    stages,
    ...(settings.version && { version: { desired: settings.version, live: observed.liveVersion } }),
    credentials: chain.credentials,
    keyChanges: [...new Set([...chain.keyChanges, ...finalServing.keyChanges])],
    ...(settings.rotation.rotate && {
      neverSettles: "certificateRotation.rotate replaces the certificates on every run; use certificateRotation.id",
    }),
  };
}

/**
 * Adds a first wave that puts the new CA into the registered webhook configurations, before any pod presents it. They
 * keep their URL until the roll-out is done.
 */
function withTrustWave(plain: Stage<State>, { hooks }: Observed, caBundle: string): Stage<State> {
  const objects = hooks
    .filter((live) => live.caBundle !== caBundle)
    .flatMap(({ url, kind }) => hookConfigurations({ url, caBundle }).filter((object) => object.kind === kind))
    .map((object) => inHosted(object));
  return objects.length > 0
    ? { ...plain, waves: [{ name: "webhook-configurations", title: "Trust both CAs", objects }, ...plain.waves] }
    : plain;
}

/** Both programs report ready without ever reaching the API server, so no roll-out would show this fault. */
function warnIfUntrusted(crt: string, { ca, clientCAs }: Observed, findings: Findings): void {
  if (clientCAs === undefined || attempt(() => isSignedBy(crt, clientCAs)) !== false) return;
  const message =
    "the hosted API server does not list this CA among its client CAs; the controller cannot sign in until it is in --client-ca-file";
  findings.warn(ca.path, withSecretName(ca, message));
}
