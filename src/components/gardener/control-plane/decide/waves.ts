import type { V1Service } from "@kubernetes/client-node";
import { has, SETTINGS_API } from "../../../../gardener-api/index.ts";
import { when } from "../../../../manifests/index.ts";
import {
  ACCESS_REVIEW_BINDING,
  NOT_YET_KNOWN,
  type ClusterRef,
  type Desired,
  type LiveObjects,
  type Task,
} from "../../../../operation/index.ts";
import { namespacedRef, VERSION_ANNOTATION } from "../../common/names.ts";
import { sharedWave, stopUntilRolledOut, type NamedWave, type SharedWaveName } from "../../common/waves.ts";
import { ANY_HASH, type Material } from "../material.ts";
import { apiServiceRef, clusterBindingRef, webhooksRef, workloadName, type Role } from "../names.ts";
import * as objects from "../objects/index.ts";
import type { GardenAddress } from "../observe/access.ts";
import { EXECUTOR_WEBHOOKS } from "../observe/live-keys.ts";
import { deployedRoles, PROGRAMS } from "../programs/index.ts";
import { recordObject, type GardenRecord } from "../record.ts";
import type { ControlPlaneState } from "../state.ts";
import { confineTask } from "../tasks/confine.ts";
import { gardenletVersionsTask } from "../tasks/gardenlet-versions.ts";
import { probeTask } from "../tasks/probe.ts";
import { isUncheckedDowngrade, isUpgrading } from "../upgrade.ts";
import type { DecideContext } from "./context.ts";
import { kubeconfigsOf, type AccessDecision } from "./credentials/access.ts";
import { exemptOf } from "./exempt.ts";

export type ControlPlaneWaveName =
  | "kept-domains"
  | "rbac"
  | "garden-access"
  | "program-files"
  | "apiserver"
  | "api-services"
  | "programs"
  | "webhooks"
  | "kept-domains-after-webhooks"
  | "landscape-secrets"
  | "gardenlet-versions"
  | "gardenlet-rights"
  | "rewrite-gardener-objects";
export type ControlPlaneWave = NamedWave<ControlPlaneWaveName, ControlPlaneState>;

export interface StageParts {
  material: Omit<Material, "kubeconfigs" | "clusterIP" | "exempt">;
  state: ControlPlaneState;
  record: GardenRecord;
  access: AccessDecision;
  address: GardenAddress | undefined;
  /**
   * In a garden that Groundwork deploys, one suffix for each key whose tokens work. The signing key's suffix is first.
   */
  tokenSuffixes: string[];
  writeBacks: Desired[];
  /** This is the run's first stage. Only that stage replaces token Secrets and fetches tokens. */
  first: boolean;
}

type ProgramWorkload = objects.Workload & { role: Role };

/** Each program's objects, built again only when a token has arrived. */
function workloadsOf(
  context: DecideContext,
  { material, access, address }: StageParts,
  roles: Role[],
): () => ProgramWorkload[] {
  const { settings } = context;
  const versioned = ({ object, ...rest }: Desired): Desired => {
    const annotations = { ...object.metadata.annotations, [VERSION_ANNOTATION]: settings.version.text };
    return { ...rest, object: { ...object, metadata: { ...object.metadata, annotations } } };
  };
  let built: { tokens: number; workloads: ProgramWorkload[] } | undefined;
  return () => {
    if (built?.tokens === access.tokens.size) return built.workloads;
    const whole = { ...material, kubeconfigs: kubeconfigsOf(context, address, roles, access.tokens) };
    const workloads = roles.map((role) => ({ role, ...objects.workload(settings, whole, role) }));
    built = {
      tokens: access.tokens.size,
      workloads: workloads.map((workload) => ({ ...workload, deployment: versioned(workload.deployment) })),
    };
    return built.workloads;
  };
}

/** From here on Seeds may exist, so `delete` must not take a missing API for "none". */
function servedTask(state: ControlPlaneState): Task<ControlPlaneState> | undefined {
  if (state.served) return undefined;
  return {
    title: "Note that the API is served",
    run: ({ saveState }) => saveState({ ...state, served: true }),
  };
}

/** These checks need the Gardener API, so they come when everything else runs. */
function gardenletWaves({ settings, observed }: DecideContext): ControlPlaneWave[] {
  const dropsBlanketRole = settings.imports.rbac.seedAuthorizer.enabled && observed.confinement.blanketRights;
  return [
    ...when<ControlPlaneWave>(isUncheckedDowngrade(settings.version, observed.versions), {
      name: "gardenlet-versions",
      title: "Gardenlets' versions",
      task: gardenletVersionsTask(settings),
    }),
    ...when<ControlPlaneWave>(dropsBlanketRole, {
      name: "gardenlet-rights",
      title: "Gardenlets' rights",
      noWait: stopUntilRolledOut("Take away the gardenlets' blanket role"),
      task: confineTask(settings.garden),
    }),
  ];
}

/** Such as "Controller manager and scheduler". */
function titleOf(roles: readonly Role[]): string {
  const titles = roles.map((role) => PROGRAMS[role].title);
  return titles
    .join(", ")
    .replace(/, (?=[^,]*$)/, " and ")
    .replace(/^./, (first) => first.toUpperCase());
}

/** What the pods of etcd and the kube-apiserver also need, before the control plane's own waves have run. */
export function prerequisitesWave({ settings, observed }: DecideContext): NamedWave<SharedWaveName> {
  const usesOurClass = settings.imports.virtualGarden.priorityClassName === undefined;
  return sharedWave("garden-services", [...when(usesOurClass, objects.priorityClass()), ...observed.policies]);
}

export function wavesOf(context: DecideContext, parts: StageParts): ControlPlaneWave[] {
  const { settings, observed } = context;
  const { material, state, record, access, writeBacks, first } = parts;
  const roles = deployedRoles(settings, material);
  const inGarden = (ref: ClusterRef["ref"]): ClusterRef => ({ cluster: settings.garden, ref });
  const workloads = workloadsOf(context, parts, roles);
  const others = roles.filter((role) => role !== "apiserver");
  const pods = (some: readonly Role[]): Desired[] =>
    workloads()
      .filter(({ role }) => some.includes(role))
      .flatMap(({ deployment, autoscalers }) => [deployment, ...autoscalers]);
  const clusterIP = (live: LiveObjects): string =>
    live.get<V1Service>("runtime", namespacedRef("v1", "Service", workloadName("apiserver")))?.spec?.clusterIP ??
    settings.imports.virtualGarden.clusterIP ??
    NOT_YET_KNOWN;

  const foundation = [
    ...objects.namespaces(settings),
    { cluster: settings.garden, object: recordObject(record), ownership: "kept" as const },
    ...objects.accounts(settings, material),
    ...objects.rbac(settings, material),
    ...objects.runtimeServices(settings, material),
    ...observed.policies,
  ];
  const [suffix, ...former] = parts.tokenSuffixes;
  const tokenSecrets = [
    ...objects.tokenSecrets(settings, access.withSecret, suffix),
    ...former
      .flatMap((formerSuffix) => objects.tokenSecrets(settings, access.withSecret, formerSuffix))
      .filter(({ object }) => observed.gardenSecrets.includes(object.metadata.name)),
  ];
  const files = (): Desired[] => workloads().flatMap((workload) => workload.files);
  const info = objects.gardenerInfo(settings, material);
  // Webhooks that come back with a snapshot must also let the token Secrets of a later key pass.
  const anyTokens = objects.tokenSecrets(settings, access.withSecret, suffix && ANY_HASH);
  const exempt = exemptOf(settings, [...foundation, ...anyTokens, info], files());
  // Our webhooks guard these Secrets. If the webhooks are registered, the Secrets wait until the admission controller
  // works.
  const late = observed.webhooksLive;
  const guarded = [...objects.domainSecrets(settings, material), ...objects.landscapeSecrets(settings, material)];
  // The former internal domain's Secret loses its role label before the new Secret gets it.
  const kept = when<ControlPlaneWave>(observed.keptDomains.length > 0, {
    name: late ? "kept-domains-after-webhooks" : "kept-domains",
    title: "Domain Secrets that Seeds still name",
    objects: observed.keptDomains.map((live) => objects.keptDomainSecret(settings, live)),
  });

  return [
    ...kept,
    {
      name: "rbac",
      title: "RBAC, accounts and Services",
      remove: [
        ...(material.admissionController ? [] : [webhooksRef("Validating"), webhooksRef("Mutating")].map(inGarden)),
        { ...inGarden(clusterBindingRef(ACCESS_REVIEW_BINDING)), unmarked: true },
        ...(late ? [] : observed.replacedInternalDomain),
      ],
      objects: [...foundation, ...(late ? [] : guarded)],
    },
    {
      name: "garden-access",
      title: "Access to the virtual garden",
      remove: first ? access.staleSecrets : [],
      objects: (live) => [
        ...tokenSecrets,
        ...objects.gardenEndpoint(settings, { ...material, clusterIP: clusterIP(live) }),
      ],
      task: first ? access.task : undefined,
    },
    { name: "program-files", title: "Secrets and configuration", objects: files },
    {
      name: "apiserver",
      title: "API server",
      // An APIService that nobody answers for blocks the deletion of every namespace.
      remove: has(settings.version, "settingsGroup") ? [] : [inGarden(apiServiceRef(SETTINGS_API))],
      objects: () => pods(["apiserver"]),
      task: servedTask(state),
    },
    {
      name: "api-services",
      title: "APIServices",
      objects: objects.apiServices(settings, material),
      task: probeTask(settings.garden),
    },
    {
      name: "programs",
      title: titleOf(others),
      noWait: isUpgrading(settings.version, observed.versions)
        ? stopUntilRolledOut(`Upgrade the other programs to ${settings.version.text}`, "the API server has")
        : undefined,
      objects: () => [...pods(others), info],
    },
    { name: "webhooks", title: "Webhooks", objects: objects.webhooks(settings, { ...material, exempt }) },
    {
      name: "landscape-secrets",
      title: "Landscape Secrets",
      remove: [
        inGarden(webhooksRef("Validating", EXECUTOR_WEBHOOKS)),
        ...(late ? observed.replacedInternalDomain : []),
      ],
      objects: [...(late ? guarded : []), ...writeBacks],
    },
    ...(first ? gardenletWaves(context) : []),
  ];
}
