import { allNamed, type ClusterReader, type Live } from "../../../kube/index.ts";
import { VPA } from "../../../manifests/index.ts";
import type { ClusterRef, Desired, LiveToken, ObserveContext } from "../../../operation/index.ts";
import type { V1Secret, V1ValidatingWebhookConfiguration } from "@kubernetes/client-node";
import { ENCRYPTION_CONFIG, NAMESPACE, ROLES, type Role } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenerState } from "../state/index.ts";
import { signerOf } from "../../../credentials/index.ts";
import { SERVICE_ACCOUNT_KEYS } from "../virtual-garden/names.ts";
import { observeGarden, type LiveGarden } from "../virtual-garden/observe/index.ts";
import { observeAddress, observeToken, type GardenAddress } from "./access.ts";
import { observeConfinement, type LiveConfinement } from "./confinement.ts";
import { observeKeptDomains } from "./dropped-domains.ts";
import { EXECUTOR_WEBHOOKS, observeFormerKeys, webhooksRef, type FormerKeys } from "./former/keys.ts";
import { existing, observeFormerObjects, observeHelmReleases, SEEDS_RBAC } from "./former/objects.ts";
import type { FormerObjects, Readers } from "./former/objects.ts";
import { gardenOf, observeInstallation, type Installation } from "./installation.ts";
import { checkSoleSecrets, observeForeignMonitoring, refuseOwnSeed } from "./landscape.ts";
import { observeOwnSeed } from "./own-seed.ts";
import { readSecretKey } from "./mounted-files.ts";
import { observeReferences, type References } from "./references.ts";
import { observeVersions, type LiveVersions } from "./versions.ts";

export interface Observed extends Installation, References, FormerObjects {
  admissionEnabled: boolean;
  /** Undefined for a garden that we deploy, whose version is a decision. */
  gardenMinor: number | undefined;
  runtimeMinor: number;
  gardenNamespace: Live | undefined;
  vpaServed: boolean;
  versions: LiveVersions;
  /** Our webhooks, or those of the same names from a former installer, are registered. */
  webhooksLive: boolean;
  /** They include the one that limits the size of objects. */
  limitsSizes: boolean;
  confinement: LiveConfinement;
  /** What the live Secrets, APIServices and webhooks hold, whoever wrote them. */
  liveKeys: FormerKeys;
  /** The same, while they are all there is: the state knows of no installation. */
  formerKeys: FormerKeys | undefined;
  liveEncryption: string | undefined;
  address: GardenAddress | undefined;
  deployed: LiveGarden | undefined;
  /** The names of our Secrets in the garden. */
  gardenSecrets: string[];
  tokens: Partial<Record<Role, LiveToken>>;
  foreignMonitoring: string | undefined;
  /** What lets our pods talk beside a gardenlet. */
  policies: Desired[];
  replacedInternalDomain: ClusterRef[];
  /** Domain Secrets that the imports have dropped, and that a Seed may still need. */
  keptDomains: Live<V1Secret>[];
  /** The CAs by which the clusters themselves are trusted. */
  clusterAuthorities: string[];
}

function admissionEnabled(
  { imports }: Settings,
  { state, deployments, coreApi }: Installation,
  webhooksLive: boolean,
): boolean {
  const live = deployments.apiserver ? deployments["admission-controller"] !== undefined : !coreApi || webhooksLive;
  return imports.gardenerAdmissionController.enabled ?? state?.installed?.admissionController ?? live;
}

async function observeTokens(
  settings: Settings,
  { runtime, clusters: { second: garden }, now, state }: ObserveContext<GardenerState>,
): Promise<Observed["tokens"]> {
  const roles = ROLES.filter((role) => ["tokenSecret", "tokenRequest"].includes(settings.programs[role].access.type));
  if (!garden) return {};
  const stored = state?.virtualGarden?.kubernetes?.serviceAccount;
  const signer = settings.deployed?.kubernetes && signerOf(await readSecretKey(runtime, SERVICE_ACCOUNT_KEYS), stored);
  const where = { runtime, garden, signer };
  const found = roles.map(async (role) => [role, await observeToken(settings, role, where, now)] as const);
  return Object.fromEntries(await Promise.all(found));
}

/** The reads that depend on what kind of installation there is. */
async function observeByInstallation(settings: Settings, context: ObserveContext<GardenerState>, readers: Readers) {
  const garden = gardenOf(context);
  const hooks = [webhooksRef("Validating"), webhooksRef("Mutating"), webhooksRef("Validating", EXECUTOR_WEBHOOKS)];
  const [installation, confinement, ...liveHooks] = await Promise.all([
    observeInstallation(settings, context),
    observeConfinement(settings, context),
    ...hooks.map((ref) => garden.get<V1ValidatingWebhookConfiguration>(ref)),
  ]);
  const webhooksLive = liveHooks.some(Boolean);
  const limitsSizes = liveHooks.some((live) =>
    live?.webhooks?.some(({ name }) => name.startsWith("validate-resource-size.")),
  );
  const enabled = admissionEnabled(settings, installation, webhooksLive);
  const takingOver = !installation.state?.installed && installation.trace !== undefined;
  const seedsRbac = settings.imports.rbac.seedAuthorizer.enabled
    ? SEEDS_RBAC.map((ref) => ({ cluster: settings.garden, ref }))
    : [];

  const [references, versions, liveKeys, formerObjects, helmReleases, replaced, keptDomains] = await Promise.all([
    observeReferences(settings, context, enabled),
    observeVersions(settings, garden, installation),
    observeFormerKeys(context.runtime, garden, installation),
    takingOver
      ? observeFormerObjects(readers, settings.garden)
      : existing(readers, seedsRbac).then((leftovers) => ({ leftovers, subjects: {} })),
    observeHelmReleases(readers, settings.garden, installation),
    checkSoleSecrets(settings, context, installation),
    observeKeptDomains(settings, context, installation),
    refuseOwnSeed(settings, context.runtime),
  ]);
  const replacedInternalDomain = replaced.filter(
    ({ ref }) => !keptDomains.some(({ metadata }) => metadata.name === ref.name),
  );
  const keys = { liveKeys, formerKeys: installation.state?.installed ? undefined : liveKeys };
  const rest = { admissionEnabled: enabled, webhooksLive, limitsSizes, confinement, versions, helmReleases };
  return { ...installation, ...references, ...formerObjects, ...keys, ...rest, replacedInternalDomain, keptDomains };
}

export async function observe(settings: Settings, context: ObserveContext<GardenerState>): Promise<Observed> {
  const { runtime, clusters, findings } = context;
  const garden = gardenOf(context);
  const minorOf = async (cluster: ClusterReader): Promise<number> => (await cluster.version()).minor;
  const isOurs = settings.deployed?.kubernetes !== undefined;
  const wantsVpa = ROLES.some((role) => settings.programs[role].deployment.vpa);
  const { found, ...independent } = await allNamed({
    found: observeByInstallation(settings, context, { runtime, garden }),
    gardenMinor: isOurs ? undefined : minorOf(garden),
    deployed: settings.deployed && observeGarden(settings.deployed, context),
    runtimeMinor: minorOf(runtime),
    gardenNamespace: garden.get({ apiVersion: "v1", kind: "Namespace", name: NAMESPACE }),
    vpaServed: wantsVpa && runtime.serves(VPA.apiVersion, VPA.kind),
    liveEncryption: readSecretKey(runtime, ENCRYPTION_CONFIG),
    address: clusters.second && !isOurs ? observeAddress(settings, runtime, garden, findings) : undefined,
    tokens: observeTokens(settings, context),
    policies: observeOwnSeed(settings, context),
    foreignMonitoring: observeForeignMonitoring(settings, context),
  });
  const clusterAuthorities = [runtime, garden].flatMap(({ certificateAuthority }) => certificateAuthority ?? []);
  const gardenSecrets = context.inventory.flatMap(({ cluster, ref }) =>
    cluster === "second" && ref.kind === "Secret" ? ref.name : [],
  );
  return { ...found, ...independent, clusterAuthorities, gardenSecrets };
}
