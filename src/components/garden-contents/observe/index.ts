import { CORE_VERSION } from "../../../gardener-api/index.ts";
import { describeRef, installationOf, refKey, refOf, type Live } from "../../../kube/index.ts";
import { Refusal, type ObserveContext } from "../../../operation/index.ts";
import type { Settings } from "../settings.ts";
import type { State } from "../state.ts";
import { checkChartReferences } from "./chart-references.ts";
import { checkIdentity } from "./identity.ts";
import { installationsOf, type Installation } from "./installations.ts";
import {
  listedProjects,
  liveNamespaces,
  namespaceConflicts,
  releasesFor,
  type ListedProject,
  type NamespaceRelease,
} from "./projects.ts";
import { reasonsToKeep } from "./users.ts";
import { checkIssuer } from "./workload-identity.ts";

export interface Observed {
  state: State | undefined;
  /** The listed objects that exist, by `refKey`. */
  existing: ReadonlyMap<string, Live>;
  /** The objects that earlier runs applied, and that still exist. */
  applied: Live[];
  /** The applied objects that the imports no longer list. */
  dropped: Live[];
  projects: ListedProject[];
  /** The live Namespaces that the imports list or imply, by name. */
  namespaces: ReadonlyMap<string, Live>;
  releases: NamespaceRelease[];
  installations: Installation[];
}

export function registrationsOf({ contents }: Settings): string[] {
  return contents.flatMap(({ object }) => (object.kind === "ControllerRegistration" ? object.metadata.name : []));
}

/** The objects of the inventory that exist and are marked. */
export async function appliedObjects({ cluster, inventory }: ObserveContext<unknown>): Promise<Live[]> {
  const found = await Promise.all(inventory.map(({ ref }) => cluster("garden").get(ref)));
  return found.flatMap((live) => (live && installationOf(live) !== undefined ? live : []));
}

export function describeKept(reasons: ReadonlyMap<Live, string>): string[] {
  return [...reasons].map(([live, reason]) => `${describeRef(refOf(live))} ${reason}.`);
}

export async function observe(settings: Settings, context: ObserveContext<State>): Promise<Observed> {
  const { inventory, forecast, state } = context;
  const garden = context.cluster("garden");
  if (!forecast && !(await garden.serves(CORE_VERSION, "Project"))) {
    throw new Refusal(
      `The ${garden.label} does not serve ${CORE_VERSION}. Correct its kubeconfig, or deploy the control plane first.`,
    );
  }
  await checkIdentity(settings, context);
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
  const remedy =
    kept.size > 0
      ? ["The imports no longer list that object. Add it again, or first resolve what is named above."]
      : [];
  const conflicts = await namespaceConflicts(garden, projects, namespaces);
  const reasons = [...describeKept(kept), ...remedy, ...terminating, ...conflicts];
  if (reasons.length > 0) throw new Refusal(reasons.join("\n"));
  const existing = new Map(live.flatMap((one) => (one ? [[refKey(refOf(one)), one]] : [])));
  return { state, existing, applied, dropped, projects, namespaces, releases, installations };
}
