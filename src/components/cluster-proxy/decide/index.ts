import type { Findings } from "../../../imports/index.ts";
import type { Plan } from "../../../operation/index.ts";
import { refuseManagedSecret, refuseToOverwrite } from "../observe/guards.ts";
import type { Observed } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import { leavesOf } from "../settings/leaves.ts";
import { profileTls, serverTls } from "../settings/tls.ts";
import type { State } from "../state.ts";
import { planCertificates } from "./certificates.ts";
import { eventsTask } from "./events.ts";
import { addressOf } from "./render.ts";
import { serviceResolverReconciler } from "./resolvers.ts";
import { stageOf } from "./stage.ts";

/**
 * Plans the namespace, entry point, certificates, workloads and status, in one stage for each step of a signer's
 * rotation.
 */
export async function managedProxyConfigurationReconciler(
  settings: Settings,
  { proxy, resolvers, losses }: Observed,
  context: { now: Date; findings: Findings },
): Promise<Plan<State>> {
  const { block, rotation, version } = settings;
  const resolution = serviceResolverReconciler(block, resolvers, context);
  const wanted = settings.tls ?? profileTls(proxy.tlsProfile, context.findings);
  const tls = serverTls(wanted, { image: proxy.configuration.server.image, version }, context.findings);
  for (const secret of Object.values(proxy.leafSecrets)) refuseManagedSecret(secret);
  if (settings.resource === "record" && !proxy.recorded) refuseToOverwrite(proxy.resource, proxy.configuration);

  const leaves = leavesOf(proxy.configuration, block, addressOf(proxy));
  const certificates = await planCertificates(settings, proxy, leaves, context);
  const input = { settings, proxy, certificates, tls, resolution, now: context.now };
  const events = eventsTask();
  const [first, ...later] = certificates.steps;
  return {
    stages: [stageOf({ ...input, step: first }, events), ...later.map((step) => stageOf({ ...input, step }, events))],
    ...(version !== undefined && { version: { desired: version } }),
    losses,
    adopts: certificates.adopts,
    credentials: certificates.credentials,
    keyChanges: certificates.keyChanges,
    ...(rotation.rotate && { neverSettles: "certificateRotation.rotate replaces the certificates on every run" }),
  };
}
