import { when } from "../../../manifests/index.ts";
import { ACCESS_REVIEW_BINDING, NOT_YET_KNOWN } from "../../../operation/index.ts";
import type { ClusterRef, Desired, LiveObjects, Task, Wave } from "../../../operation/index.ts";
import type { V1Service } from "@kubernetes/client-node";
import { ANY_HASH, type Material } from "../objects/material.ts";
import { NAMESPACE, VERSION_ANNOTATION, workloadName, type Role } from "../names.ts";
import * as objects from "../objects/index.ts";
import { clusterBindingRef } from "../observe/confinement.ts";
import { EXECUTOR_WEBHOOKS, webhooksRef } from "../observe/former/keys.ts";
import { apiServiceRef } from "../observe/installation.ts";
import type { GardenAddress } from "../observe/access.ts";
import { recordObject, type GardenRecord } from "../state/record.ts";
import type { GardenerState } from "../state/index.ts";
import { confineTask } from "../tasks/confine.ts";
import { gardenletVersionsTask } from "../tasks/gardenlet-versions.ts";
import { probeTask } from "../tasks/probe.ts";
import { has, SETTINGS_API } from "../settings/versions.ts";
import { kubeconfigsOf, type AccessDecision } from "./credentials/access.ts";
import type { DecideContext } from "./context.ts";
import { exemptOf } from "./exempt.ts";
import { goesBackUnchecked, isUpgrading } from "./upgrade.ts";

export interface StageParts {
  material: Omit<Material, "kubeconfigs" | "clusterIP" | "exempt">;
  state: GardenerState;
  record: GardenRecord;
  access: AccessDecision;
  address: GardenAddress | undefined;
  /** In a garden of ours, one for each key whose tokens work, with that of the signer first. */
  tokenSuffixes: string[];
  writeBacks: Desired[];
  /** Token Secrets are replaced, and tokens fetched, only once in a run. */
  first: boolean;
}

const HELM_MARKS = {
  labels: { "app.kubernetes.io/managed-by": "groundwork", chart: null, release: null, heritage: null },
  annotations: { "meta.helm.sh/release-name": null, "meta.helm.sh/release-namespace": null },
};

function helmWave({ settings, observed }: DecideContext): Wave<GardenerState> {
  const marked = observed.gardenNamespace?.metadata.annotations?.["meta.helm.sh/release-name"] !== undefined;
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: NAMESPACE, ...(HELM_MARKS as object) } };
  const unmarked: Desired[] = marked ? [{ cluster: settings.garden, object: namespace, ownership: "borrowed" }] : [];
  return { title: "Take over from Helm", remove: observed.helmReleases, objects: unmarked };
}

/** Each program's objects, built again only when a token has arrived. */
function workloadsOf(
  context: DecideContext,
  { material, access, address }: StageParts,
  roles: Role[],
): () => objects.Workload[] {
  const { settings } = context;
  const versioned = ({ object, ...rest }: Desired): Desired => {
    const annotations = { ...object.metadata.annotations, [VERSION_ANNOTATION]: settings.version.text };
    return { ...rest, object: { ...object, metadata: { ...object.metadata, annotations } } };
  };
  let built: { tokens: number; workloads: objects.Workload[] } | undefined;
  return () => {
    if (built?.tokens === access.tokens.size) return built.workloads;
    const whole = { ...material, kubeconfigs: kubeconfigsOf(context, address, roles, access.tokens) };
    const workloads = roles.map((role) => objects.workload(settings, whole, role));
    built = {
      tokens: access.tokens.size,
      workloads: workloads.map((one) => ({ ...one, deployment: versioned(one.deployment) })),
    };
    return built.workloads;
  };
}

/** From here on Seeds may exist, so `delete` must not take a missing API for "none". */
function servedTask(state: GardenerState): Task<GardenerState> | undefined {
  if (state.served) return undefined;
  return {
    title: "Note that the API is served",
    run: ({ saveState }) => saveState({ ...state, served: true }),
  };
}

/** Checks that need the Gardener API, and so come once all else runs. */
function gardenletWaves({ settings, observed }: DecideContext): Wave<GardenerState>[] {
  const versions = { title: "Gardenlets' versions", task: gardenletVersionsTask(settings) };
  const rights = {
    title: "Gardenlets' rights",
    noWait: {
      action: "stop" as const,
      pending: "Take away the gardenlets' blanket role: the programs have not rolled out yet. Run again.",
    },
    task: confineTask(settings.garden),
  };
  const confining = settings.imports.rbac.seedAuthorizer.enabled && observed.confinement.blanketRights;
  return [...when(goesBackUnchecked(settings.version, observed.versions), versions), ...when(confining, rights)];
}

/** The order of one stage. Deletion goes the other way. */
export function wavesOf(context: DecideContext, parts: StageParts): Wave<GardenerState>[] {
  const { settings, observed } = context;
  const { material, state, record, access, writeBacks, first } = parts;
  const roles = objects.deployedRoles(material);
  const inGarden = (ref: ClusterRef["ref"]): ClusterRef => ({ cluster: settings.garden, ref });
  const workloads = workloadsOf(context, parts, roles);
  const pods = (some: objects.Workload[]): Desired[] =>
    some.flatMap(({ deployment, autoscalers }) => [deployment, ...autoscalers]);
  const clusterIP = (live: LiveObjects): string =>
    live.get<V1Service>("runtime", {
      apiVersion: "v1",
      kind: "Service",
      namespace: NAMESPACE,
      name: workloadName("apiserver"),
    })?.spec?.clusterIP ??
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
      .flatMap((one) => objects.tokenSecrets(settings, access.withSecret, one))
      .filter(({ object }) => observed.gardenSecrets.includes(object.metadata.name)),
  ];
  const files = (): Desired[] => workloads().flatMap((workload) => workload.files);
  const info = objects.gardenerInfo(settings, material);
  // Hooks that come back with a snapshot must also let the tokens of a later key pass.
  const anyTokens = objects.tokenSecrets(settings, access.withSecret, suffix && ANY_HASH);
  const exempt = exemptOf(settings, [...foundation, ...anyTokens, info], files());
  // Registered hooks guard these Secrets, so they wait until a broken admission controller has been repaired.
  const guarded = [...objects.domainSecrets(settings, material), ...objects.landscapeSecrets(settings, material)];
  // A former internal domain gives up its role before the new one takes it.
  const kept = when(observed.keptDomains.length > 0, {
    title: "Domain Secrets that Seeds still name",
    objects: observed.keptDomains.map((live) => objects.keptDomainSecret(settings, live)),
  });
  const late = observed.webhooksLive;

  return [
    helmWave(context),
    ...(late ? [] : kept),
    {
      title: "RBAC, accounts and Services",
      remove: [
        ...(material.admissionController ? [] : [webhooksRef("Validating"), webhooksRef("Mutating")].map(inGarden)),
        { ...inGarden(clusterBindingRef(ACCESS_REVIEW_BINDING)), unmarked: true },
        ...(late ? [] : observed.replacedInternalDomain),
      ],
      objects: [...foundation, ...(late ? [] : guarded)],
    },
    {
      title: "Access to the virtual garden",
      remove: first ? access.staleSecrets : [],
      objects: (live) => [
        ...tokenSecrets,
        ...objects.gardenEndpoint(settings, { ...material, clusterIP: clusterIP(live) }),
      ],
      task: first ? access.task : undefined,
    },
    { title: "Secrets and configuration", objects: files },
    {
      title: "API server",
      // An APIService that nobody answers for blocks the deletion of every namespace.
      remove: has(settings.version, "settingsGroup") ? [] : [inGarden(apiServiceRef(SETTINGS_API))],
      objects: () => pods(workloads().slice(0, 1)),
      task: servedTask(state),
    },
    { title: "APIServices", objects: objects.apiServices(settings, material), task: probeTask(settings.garden) },
    {
      title: material.admissionController
        ? "Controller manager, scheduler and admission controller"
        : "Controller manager and scheduler",
      noWait: isUpgrading(settings.version, observed.versions)
        ? {
            action: "stop",
            pending: `Upgrade the other programs to ${settings.version.text}: the API server has not rolled out yet. Run again.`,
          }
        : undefined,
      objects: () => [...pods(workloads().slice(1)), info],
    },
    { title: "Webhooks", objects: objects.webhooks(settings, { ...material, exempt }) },
    ...(late ? kept : []),
    {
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
