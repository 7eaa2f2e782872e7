import { GARDEN_NAMESPACE, GARDENER_GROUPS } from "../../gardener-api/index.ts";
import type { Findings } from "../../imports/index.ts";
import { describeRef, refOf } from "../../kube/index.ts";
import type { Plan, Wave } from "../../operation/index.ts";
import { accidents, stateOf } from "./accidents.ts";
import { droppedFields, gardenNamespaceFields, removalOf } from "./objects/garden-namespace.ts";
import { wavesOf } from "./objects/index.ts";
import { withProjectNamespaces } from "./objects/namespaces.ts";
import { registrationsOf, type Observed } from "./observe/index.ts";
import { listsNamespace } from "./project-namespace.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";
import { installationsTask } from "./tasks/await-installations.ts";
import { exemptProjectsTask } from "./tasks/exempt-projects.ts";
import { releaseNamespacesTask } from "./tasks/release-namespaces.ts";

export async function decide(
  _given: Settings,
  observed: Observed,
  { findings }: { findings: Findings },
): Promise<Plan<State>> {
  const { settings } = observed;
  const registrations = registrationsOf(settings);
  const withoutNamespace = observed.projects.filter(
    ({ namespace = "" }) => namespace !== GARDEN_NAMESPACE && !listsNamespace(settings, namespace),
  );
  const contents = withProjectNamespaces(settings, observed, findings);
  const dropped = droppedFields(contents, observed);
  const waves: Wave<State>[] = [
    // This must happen before a Namespace loses the labels of a dropped Project, and before another Project adopts it.
    { title: "Namespaces of dropped Projects", task: releaseNamespacesTask(observed.releases) },
    { title: "Dropped labels and annotations", objects: removalOf(dropped) },
    ...wavesOf(contents, observed),
    { title: "Namespaces of Projects", task: exemptProjectsTask(withoutNamespace, observed.namespaces) },
    { title: "Extensions", task: registrations.length > 0 ? installationsTask(registrations) : undefined },
  ];
  const exports = (): object => ({ objects: settings.contents.map(({ object }) => describeRef(refOf(object))) });
  const given = gardenNamespaceFields(settings.contents);
  const finalState = (): State => ({ ...stateOf(settings), identity: settings.identity, gardenNamespaceFields: given });
  // The dropped fields stay in the state until they are removed, so that the next run can finish an interrupted one.
  const state = { ...finalState(), gardenNamespaceFields: [...given, ...dropped] };
  const release = observed.misfiled.map((ref) => ({ cluster: "garden", ref }));
  return {
    stages: [{ title: "Contents", state, waves, release, exports, finalState }],
    dryRunGroups: GARDENER_GROUPS,
    losses: accidents(settings, observed),
    checks: observed.installations.map(({ ref, subject, readiness }) => ({
      cluster: "garden",
      ref,
      readiness,
      detail: subject,
    })),
  };
}
