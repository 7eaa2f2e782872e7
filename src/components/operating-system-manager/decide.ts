import { isIP } from "node:net";
import type { Findings } from "../../imports/findings.ts";
import type { Plan, Stage } from "../../operation/plan.ts";
import { attempt, bundleOf, isSignedBy, parseCertificate } from "../../pki/index.ts";
import { inSecond } from "../common/builders.ts";
import { hostOf } from "../common/hosted-cluster.ts";
import { suppliedCredential } from "../common/supplied-checks.ts";
import { aboutGiven as aboutSupplied } from "../../credentials/index.ts";
import { clientKubeconfig, tlsServingCertificateReconciler, type LeafOrder } from "./certificates.ts";
import { hookConfigurations } from "./objects/hooks.ts";
import type { LeafId } from "./names.ts";
import type { Observed } from "./observe.ts";
import type { Settings } from "./settings.ts";
import { stage } from "./stage.ts";
import { fingerprintOf, rotationState, signersInUse, type State } from "./state.ts";

/**
 * One stage, unless the CA or the webhook's host changes. Then the first one serves both the old and the new,
 * and a second drops the old once no pod or hook needs it.
 */
export async function decide(
  settings: Settings,
  observed: Observed,
  { now, findings }: { now: Date; findings: Findings },
): Promise<Plan<State>> {
  const { ca, serverCA, hooks } = observed;
  const rotation = rotationState(settings, observed);
  const order = (id: LeafId): LeafOrder & { serverCA: string } => {
    const current = observed.leaves[id];
    const requested = rotation.replacing?.includes(fingerprintOf(current.crt) ?? "");
    return { ca, serverCA, current, now, force: requested ? "a rotation was requested" : undefined };
  };
  // A host that the live certificate does not cover is a hand edit of the hook, and gets no certificate from us.
  const inUse = hooks.map(({ url }) => url).filter((url) => servesAt(observed.leaves.webhookServing.crt, url));

  const [webhookServing, controllerClient, webhookClient] = await Promise.all([
    tlsServingCertificateReconciler(settings, order("webhookServing"), [settings.webhookURL, ...inUse]),
    clientKubeconfig(settings, "controllerClient", order("controllerClient")),
    clientKubeconfig(settings, "webhookClient", order("webhookClient")),
  ]);
  const leaves = { webhookServing, controllerClient, webhookClient };
  const finalServing = await tlsServingCertificateReconciler(settings, { ca, current: webhookServing.pair, now });
  warnIfUntrusted(controllerClient.pair.crt, observed, findings);

  const signer = parseCertificate(ca.crt).pem;
  const signers = signersInUse(observed);
  const trusted = bundleOf(ca.crt, signers);
  const first = stage(settings, observed, { title: "Deploy", leaves, trusted, state: { ...rotation, signers } });
  const stages: [Stage<State>, ...Stage<State>[]] = [
    signers === signer ? first : trustingFirst(first, observed, trusted),
  ];
  if (signers !== signer || finalServing.issued) {
    const title = signers === signer ? "Drop the webhook's former host name" : "Stop trusting the webhook's former CA";
    const final = { ...leaves, webhookServing: finalServing };
    stages.push(
      stage(settings, observed, { title, leaves: final, trusted: ca.crt, state: { ...rotation, signers: signer } }),
    );
  }

  return {
    stages,
    ...(settings.version && { version: { desired: settings.version, live: observed.liveVersion } }),
    credentials: [
      suppliedCredential("cluster CA", "ca", ca),
      ...Object.values(leaves).flatMap((leaf) => leaf.credentials),
    ],
    keyChanges: [...new Set([...Object.values(leaves), finalServing].flatMap((leaf) => leaf.keyChanges))],
    ...(settings.rotation.rotate && {
      neverSettles: "certificateRotation.rotate replaces the certificates on every run; use certificateRotation.id",
    }),
  };
}

/** Registered hooks learn the new CA before any pod can present it. They keep their URL until the roll-out is done. */
function trustingFirst(plain: Stage<State>, { hooks }: Observed, caBundle: string): Stage<State> {
  const objects = hooks
    .filter((live) => live.caBundle !== caBundle)
    .flatMap(({ url, kind }) => hookConfigurations({ url, caBundle }).filter((object) => object.kind === kind))
    .map((object) => inSecond(object));
  return objects.length > 0 ? { ...plain, waves: [{ title: "Trust both CAs", objects }, ...plain.waves] } : plain;
}

function servesAt(crt: string | undefined, url: string): boolean {
  const covers = () => {
    const { dnsNames, x509 } = parseCertificate(crt ?? "");
    const host = hostOf(url);
    return isIP(host) ? x509.checkIP(host) !== undefined : dnsNames.includes(host);
  };
  return attempt(covers) === true;
}

/** Both programs report ready without ever reaching the API server, so no roll-out would show this fault. */
function warnIfUntrusted(crt: string, { ca, clientCAs }: Observed, findings: Findings): void {
  if (clientCAs === undefined || attempt(() => isSignedBy(crt, clientCAs)) !== false) return;
  const message =
    "the hosted API server does not list this CA among its client CAs; the controller cannot sign in until it is in --client-ca-file";
  findings.warn(ca.path, aboutSupplied(ca, message));
}
