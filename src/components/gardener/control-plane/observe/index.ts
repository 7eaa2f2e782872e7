import type { V1Secret, V1ValidatingWebhookConfiguration } from "@kubernetes/client-node";
import { allNamed, readNodes, type ClusterReader, type Live } from "../../../../kube/index.ts";
import { VPA } from "../../../../manifests/index.ts";
import type { ClusterRef, Desired, LiveToken, ObserveContext } from "../../../../operation/index.ts";
import { VIRTUAL_GARDEN } from "../../common/names.ts";
import { readSecretKey } from "../../common/secrets.ts";
import type { Nodes } from "../../common/zones.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { ENCRYPTION_CONFIG, SEEDS_RBAC, webhooksRef, type Role } from "../names.ts";
import { ROLES } from "../programs/index.ts";
import type { ControlPlaneState } from "../state.ts";
import { observeAddress, observeToken, type GardenAddress } from "./access.ts";
import { observeConfinement, type LiveConfinement } from "./confinement.ts";
import { observeKeptDomains } from "./dropped-domains.ts";
import { checkDroppedIssuer } from "./dropped-issuer.ts";
import { gardenOf, observeInstallation, type Installation } from "./installation.ts";
import { checkSoleSecrets, observeForeignMonitoring, refuseOwnSeed } from "./landscape.ts";
import { EXECUTOR_WEBHOOKS, observeLiveKeys, type FormerKeys } from "./live-keys.ts";
import { observeOwnSeed } from "./own-seed.ts";
import { observeReferences, type References } from "./references.ts";
import { observeVersions, type LiveVersions } from "./versions.ts";

export interface LiveControlPlane extends Installation, References {
  /** An installation exists, and the state does not list it: it is from another installer, or the state is lost. */
  isTakingOver: boolean;
  /** The gardenlets' blanket role and its binding, if they exist although the seed authorizer is on. */
  unwantedRbac: ClusterRef[];
  admissionEnabled: boolean;
  /** The garden's Kubernetes minor version. Undefined if Groundwork deploys the garden, and so decides its version. */
  gardenMinor: number | undefined;
  runtimeMinor: number;
  vpaServed: boolean;
  nodes: Nodes;
  versions: LiveVersions;
  /** Our webhooks, or those of the same names from a former installer, are registered. */
  webhooksLive: boolean;
  /** One of those webhooks limits the size of objects. */
  limitsSizes: boolean;
  confinement: LiveConfinement;
  /** What the live Secrets, APIServices and webhooks hold, whoever wrote them. */
  liveKeys: FormerKeys;
  /** The same keys, but only while the state lists no installation. */
  formerKeys: FormerKeys | undefined;
  liveEncryption: string | undefined;
  address: GardenAddress | undefined;
  /** The names of our Secrets in the garden. */
  gardenSecrets: string[];
  tokens: Partial<Record<Role, LiveToken>>;
  foreignMonitoring: string | undefined;
  /** The NetworkPolicies that our pods need if a gardenlet runs in the runtime cluster. */
  policies: Desired[];
  replacedInternalDomain: ClusterRef[];
  /** Domain Secrets that the imports have dropped, and that a Seed may still need. */
  keptDomains: Live<V1Secret>[];
  /** The CAs by which the clusters themselves are trusted. */
  clusterAuthorities: string[];
}

/** What the control plane needs of the other modules while it observes. */
export interface ObserveInputs {
  /** Set if Groundwork deploys the virtual garden. Gives the key that signs its service-account tokens. */
  readTokenSigner?(): Promise<string | undefined>;
}

function admissionEnabled(
  { imports }: ControlPlaneSettings,
  { state, deployments, coreApi }: Installation,
  webhooksLive: boolean,
): boolean {
  const live = deployments.apiserver ? deployments["admission-controller"] !== undefined : !coreApi || webhooksLive;
  return imports.gardenerAdmissionController.enabled ?? state?.installed?.admissionController ?? live;
}

async function observeTokens(
  settings: ControlPlaneSettings,
  { runtime, clusters, now }: ObserveContext<ControlPlaneState>,
  { readTokenSigner }: ObserveInputs,
): Promise<LiveControlPlane["tokens"]> {
  const roles = ROLES.filter((role) => ["tokenSecret", "tokenRequest"].includes(settings.programs[role].access.type));
  const garden = clusters[VIRTUAL_GARDEN];
  if (!garden) return {};
  const where = { runtime, garden, signer: await readTokenSigner?.() };
  const found = roles.map(async (role) => [role, await observeToken(settings, role, where, now)] as const);
  return Object.fromEntries(await Promise.all(found));
}

async function existingSeedsRbac(settings: ControlPlaneSettings, garden: ClusterReader): Promise<ClusterRef[]> {
  const found = await Promise.all(SEEDS_RBAC.map((ref) => garden.get(ref)));
  return SEEDS_RBAC.filter((_, index) => found[index]).map((ref) => ({ cluster: settings.garden, ref }));
}

/** The reads that depend on what kind of installation there is. */
async function observeByInstallation(settings: ControlPlaneSettings, context: ObserveContext<ControlPlaneState>) {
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
  const isTakingOver = !installation.state?.installed && installation.trace !== undefined;
  const dropsBlanketRole = settings.imports.rbac.seedAuthorizer.enabled && !isTakingOver;

  const [references, versions, liveKeys, unwantedRbac, replaced, keptDomains] = await Promise.all([
    observeReferences(settings, context, enabled),
    observeVersions(settings, garden, installation),
    observeLiveKeys(context.runtime, garden, installation),
    dropsBlanketRole ? existingSeedsRbac(settings, garden) : [],
    checkSoleSecrets(settings, context, installation),
    observeKeptDomains(settings, context, installation),
    checkDroppedIssuer(settings, context, installation),
    refuseOwnSeed(settings, context.runtime),
  ]);
  return {
    ...installation,
    ...references,
    isTakingOver,
    unwantedRbac,
    liveKeys,
    formerKeys: installation.state?.installed ? undefined : liveKeys,
    admissionEnabled: enabled,
    webhooksLive,
    limitsSizes,
    confinement,
    versions,
    replacedInternalDomain: replaced.filter(
      ({ ref }) => !keptDomains.some(({ metadata }) => metadata.name === ref.name),
    ),
    keptDomains,
  };
}

export async function observeControlPlane(
  settings: ControlPlaneSettings,
  context: ObserveContext<ControlPlaneState>,
  inputs: ObserveInputs,
): Promise<LiveControlPlane> {
  const { runtime, clusters, findings } = context;
  const garden = gardenOf(context);
  const minorOf = async (cluster: ClusterReader): Promise<number> => (await cluster.version()).minor;
  const isDeployedGarden = settings.imports.virtualGarden.kubeAPIServer !== undefined;
  const wantsVpa = ROLES.some((role) => settings.programs[role].deployment.vpa);
  const { found, ...independent } = await allNamed({
    found: observeByInstallation(settings, context),
    gardenMinor: isDeployedGarden ? undefined : minorOf(garden),

    runtimeMinor: minorOf(runtime),

    vpaServed: wantsVpa && runtime.serves(VPA.apiVersion, VPA.kind),
    nodes: readNodes(runtime),
    liveEncryption: readSecretKey(runtime, ENCRYPTION_CONFIG),
    address:
      clusters[VIRTUAL_GARDEN] && !isDeployedGarden ? observeAddress(settings, runtime, garden, findings) : undefined,
    tokens: observeTokens(settings, context, inputs),
    policies: observeOwnSeed(settings, context),
    foreignMonitoring: observeForeignMonitoring(settings, context),
  });
  const clusterAuthorities = [runtime, garden].flatMap(({ certificateAuthority }) => certificateAuthority ?? []);
  const gardenSecrets = context.inventory.flatMap(({ cluster, ref }) =>
    cluster === VIRTUAL_GARDEN && ref.kind === "Secret" ? ref.name : [],
  );
  return { ...found, ...independent, clusterAuthorities, gardenSecrets };
}
