import { CORE_VERSION } from "../../../gardener-api/index.ts";
import { describeRef, installationOf, knownKind, listIfAllowed, refKey, refOf } from "../../../kube/index.ts";
import type { ClusterReader, KubeObject, Live, ObjectRef } from "../../../kube/index.ts";
import { Refusal, type ObserveContext } from "../../../operation/index.ts";
import { blockersOf, checkOverrides, checkParents, type Blocker } from "../profiles.ts";
import { checkClaims, handoversOf, isRegistration, type Handover } from "../registrations.ts";
import { withServedScopes } from "../scope.ts";
import { checkDuplicates, type Settings } from "../settings.ts";
import type { State } from "../state.ts";
import { checkChartReferences } from "./chart-references.ts";
import { checkIdentity } from "./identity.ts";
import { installationsOf, type Installation } from "./installations.ts";
import {
  listedProjects,
  liveNamespaces,
  namespaceConflicts,
  releasesFor,
  unusableNamespaces,
  type ListedProject,
  type NamespaceRelease,
} from "./projects.ts";
import { reasonsToKeep } from "./users.ts";
import { checkIssuer } from "./workload-identity.ts";

export interface Observed {
  /** The settings, with each object in the scope that the garden gives its kind. */
  settings: Settings;
  state: State | undefined;
  /** The listed objects that exist, by `refKey`. */
  existing: ReadonlyMap<string, Live>;
  /** The objects that earlier runs applied, and that still exist. */
  applied: Live[];
  /** The applied objects that the imports no longer list. */
  dropped: Live[];
  /** Entries of the inventory that give a listed, cluster-wide object a namespace. Pruning them would delete it. */
  misfiled: ObjectRef[];
  handovers: Handover[];
  blockers: Blocker[];
  /** False if the imports have a workload, and the garden has no nodes. */
  runsPods: boolean;
  projects: ListedProject[];
  /** The live Namespaces that the imports list or imply, by name. */
  namespaces: ReadonlyMap<string, Live>;
  releases: NamespaceRelease[];
  installations: Installation[];
}

export function registrationsOf({ contents }: Settings): string[] {
  return contents.flatMap(({ object }) => (isRegistration(object) ? object.metadata.name : []));
}

/** The objects of the inventory that exist and are marked. */
export async function appliedObjects({ cluster, inventory }: ObserveContext<unknown>): Promise<Live[]> {
  const found = await Promise.all(inventory.map(({ ref }) => cluster("garden").get(ref)));
  return found.flatMap((live) => (live && installationOf(live) !== undefined ? live : []));
}

export function describeKept(reasons: ReadonlyMap<Live, string>): string[] {
  return [...reasons].map(([live, reason]) => `${describeRef(refOf(live))} ${reason}.`);
}

async function runsPods(garden: ClusterReader, desired: readonly KubeObject[]): Promise<boolean> {
  if (!desired.some((object) => knownKind(object)?.podLabel)) return true;
  const nodes = await listIfAllowed(garden, { apiVersion: "v1", kind: "Node", limit: 1, metadataOnly: true });
  return nodes?.length !== 0;
}

async function misfiledEntries(context: ObserveContext<State>, wanted: ReadonlySet<string>): Promise<ObjectRef[]> {
  const suspects = context.inventory
    .map(({ ref }) => ref)
    .filter((ref) => !wanted.has(refKey(ref)) && wanted.has(refKey({ ...ref, namespace: undefined })));
  const found = await Promise.all(suspects.map((ref) => context.cluster("garden").get(ref)));
  return suspects.filter((_, index) => found[index] && found[index].metadata.namespace === undefined);
}

/** The refusal for a registration that was renamed while it is in use. */
function renamedInUse(handovers: readonly Handover[], kept: ReadonlyMap<Live, string>): string[] {
  const sentences = handovers
    .filter(({ from }) => kept.has(from))
    .map(
      ({ from, to }) =>
        `${describeRef(refOf(to))} cannot replace it, because Gardener allows only one registration for a kind and ` +
        `type. Give the new one the name ${from.metadata.name}.`,
    );
  return [...new Set(sentences)];
}

export async function observe(given: Settings, context: ObserveContext<State>): Promise<Observed> {
  const { inventory, forecast, state, findings } = context;
  const garden = context.cluster("garden");
  if (!forecast && !(await garden.serves(CORE_VERSION, "Project"))) {
    throw new Refusal(
      `The ${garden.label} does not serve ${CORE_VERSION}. Correct its kubeconfig, or deploy the control plane first.`,
    );
  }
  await checkIdentity(given, context);
  const settings = { ...given, contents: await withServedScopes(given.contents, garden, findings) };
  checkDuplicates(settings.contents, findings);
  findings.throwIfErrors();
  await Promise.all([checkIssuer(settings, context), checkChartReferences(settings, context)]);
  const desired = settings.contents.map(({ object }) => object);
  const wanted = new Set(desired.map((object) => refKey(refOf(object))));
  const deletedRefs = inventory.map(({ ref }) => ref).filter((ref) => !wanted.has(refKey(ref)));
  const [applied, live, projects, installations] = await Promise.all([
    appliedObjects(context),
    Promise.all(desired.map((object) => garden.get(refOf(object)))),
    listedProjects(garden, settings),
    installationsOf(garden, registrationsOf(settings)),
  ]);
  const dropped = applied.filter((one) => !wanted.has(refKey(refOf(one))));
  const [kept, namespaces, releases] = await Promise.all([
    reasonsToKeep(dropped, { garden, settings, deletedRefs, desired }),
    liveNamespaces(garden, settings, projects),
    releasesFor(garden, dropped, settings),
  ]);
  const terminating = live.flatMap((one) =>
    one?.metadata.deletionTimestamp
      ? `${describeRef(refOf(one))} is being deleted, held by ${one.metadata.finalizers?.join(", ") ?? "nothing"}, and cannot be changed until it is gone.`
      : [],
  );
  const existing = new Map(live.flatMap((one) => (one ? [[refKey(refOf(one)), one]] : [])));
  const listed = { contents: settings.contents, existing };
  checkClaims(listed, findings);
  checkOverrides(listed, findings);
  await checkParents(listed, garden, findings);
  findings.throwIfErrors();
  const handovers = handoversOf(listed, applied);
  const renamed = renamedInUse(handovers, kept);
  const remedy =
    kept.size > 0 && renamed.length === 0
      ? ["The imports no longer list that object. Add it again, or first resolve what is named above."]
      : renamed;
  const conflicts = await namespaceConflicts(garden, projects, namespaces);
  const unusable = conflicts.length > 0 ? conflicts : unusableNamespaces(settings, projects, { namespaces, existing });
  const reasons = [...describeKept(kept), ...remedy, ...terminating, ...unusable];
  if (reasons.length > 0) throw new Refusal(reasons.join("\n"));
  return {
    settings,
    state,
    existing,
    applied,
    dropped,
    misfiled: await misfiledEntries(context, wanted),
    handovers,
    blockers: blockersOf(listed, applied),
    runsPods: await runsPods(garden, desired),
    projects,
    namespaces,
    releases,
    installations,
  };
}
