import type { V1Pod } from "@kubernetes/client-node";
import type { Domain } from "../../../../schemas/gardenlet/types.ts";
import { readSecret } from "../../../imports/index.ts";
import { allNamed, type Live } from "../../../kube/index.ts";
import { helmRecordsOf, Refusal, type ClusterRef, type Loss, type Removal } from "../../../operation/index.ts";
import { NAMESPACE, POD_SELECTOR } from "../names.ts";
import type { LocalControlPlane } from "../objects/index.ts";
import type { Settings } from "../settings/index.ts";
import type { SeedCredentials } from "../settings/seed.ts";
import type { GardenletState } from "../state.ts";
import { observeAccess, type LiveAccess } from "./access.ts";
import { observeAddresses, withAddresses, type Addresses } from "./address.ts";
import { observeControlPlane } from "./control-plane.ts";
import { observeChecksums, observeStillNamed, type CredentialChecksums } from "./credentials.ts";
import { observeDefaultDomains, withDefaultDomains } from "./default-domains.ts";
import { warnAboutForgottenExtensions } from "./extensions.ts";
import { gardenObjections, refuseOtherOwners } from "./garden.ts";
import { observeHeartbeat, type Heartbeat } from "./heartbeat.ts";
import { gardenOf, observeInstallation, type Context, type Installation } from "./installation.ts";
import { observeLostShoots, type Shoot } from "./lost-shoots.ts";
import { assessMove, type Move } from "./move.ts";
import { observeForeignShoots, seedClusterObjections } from "./seed-cluster.ts";
import { checkSeedNeeds } from "./seed-needs.ts";
import { checkSeedUpdate } from "./seed-update.ts";

export const PODS = { apiVersion: "v1", kind: "Pod", namespace: NAMESPACE, labelSelector: POD_SELECTOR, watch: false };

export interface Observed extends Installation {
  state: GardenletState | undefined;
  access: LiveAccess;
  addresses: Addresses | undefined;
  controlPlane: LocalControlPlane | undefined;
  copied: Map<SeedCredentials, Record<string, string>>;
  checksums: CredentialChecksums;
  stillNamed: ClusterRef[];
  heartbeat: Heartbeat;
  /** The Seed's `dns.defaults`, if they replace those of the settings. */
  defaultDomains: Domain[] | undefined;
  /** Set if this run takes the Seed over from a lost cluster. */
  move: Move | undefined;
  lostShoots: Live<Shoot>[];
  losses: Loss[];
  helmRecords: Removal[];
  pods: Live<V1Pod>[];
  forecast: boolean;
}

async function readCopied(
  { credentials }: Settings,
  { cluster: reader, findings }: Context,
): Promise<Observed["copied"]> {
  const cluster = reader("seed");
  const copies = credentials.map(async (one) => {
    const secret =
      one.from &&
      (await readSecret(one.from, { cluster, findings, path: [one.filledFrom ?? ""], namespace: NAMESPACE }));
    return secret ? [[one, secret.data ?? {}] as const] : [];
  });
  return new Map((await Promise.all(copies)).flat());
}

export async function observe(given: Settings, context: Context): Promise<Observed> {
  const { state, forecast, findings } = context;
  const seedCluster = context.cluster("seed");
  const [installation, heartbeat] = await Promise.all([
    observeInstallation(given, context),
    observeHeartbeat(gardenOf(context), given.seed),
    refuseOtherOwners(given, context),
  ]);
  const defaultDomains = await observeDefaultDomains(given, context, installation);
  const addresses = await observeAddresses(given, context, installation);
  const settings = withAddresses(withDefaultDomains(given, defaultDomains), addresses);
  await Promise.all([
    checkSeedNeeds(settings, context, installation),
    checkSeedUpdate(settings, context, installation),
  ]);
  const move = assessMove(settings, installation, { state, heartbeat, now: context.now });
  const {
    gardenProblems,
    seedClusterProblems,
    pods = [],
    ...found
  } = await allNamed({
    gardenProblems: gardenObjections(settings, context, installation),
    access: observeAccess(settings, context, installation),
    seedClusterProblems: seedClusterObjections(settings, context, installation),
    controlPlane: observeControlPlane(settings, context, installation),
    copied: readCopied(settings, context),
    stillNamed: observeStillNamed(settings, context),
    lostShoots: observeLostShoots(settings.seed, context, installation),
    losses: observeForeignShoots(settings, context, installation),
    helmRecords: helmRecordsOf(installation.deployment, "seed", seedCluster),
    pods: seedCluster.list<V1Pod>(PODS),
  });
  findings.throwIfErrors();
  const lines = gardenProblems.map(({ text }) => `${gardenOf(context).label}: ${text}.`);
  const reasons = [...seedClusterProblems, ...lines.filter((_, index) => gardenProblems[index]?.stands)];
  if (reasons.length > 0) throw new Refusal(reasons.join("\n"));
  if (installation.gardenIdentity !== undefined)
    for (const line of lines) findings.warn([], `Unless an earlier part of the landscape fixes this: ${line}`);
  const [checksums] = await Promise.all([
    observeChecksums(settings, context, found.copied),
    warnAboutForgottenExtensions(context),
  ]);
  return { ...installation, ...found, addresses, heartbeat, defaultDomains, move, checksums, pods, state, forecast };
}
