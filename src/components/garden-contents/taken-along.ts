import { knownKind, refOf } from "../../kube/index.ts";
import type { UsersObjects } from "../../operation/index.ts";
import { namespaceDeletedWith } from "./observe/projects.ts";
import { isNamespace, isProject, namespaceOf, outlivesProject } from "./project-namespace.ts";
import type { Settings } from "./settings.ts";

/** Tells the engine which other objects Gardener deletes together with an object. */
export const usersObjects: UsersObjects<Settings, unknown> = {
  async takesAlong(live, settings, { cluster }) {
    const garden = cluster("garden");
    const project = isProject(live) ? await garden.get(refOf(live)) : undefined;
    const namespace = project && (await namespaceDeletedWith(garden, project, settings));
    return namespace ? [refOf(namespace)] : [];
  },
  isReleased: (dependent, owner, settings) =>
    isNamespace(dependent) && dependent.metadata.name === namespaceOf(owner) && outlivesProject(dependent, settings),
  // A Project's roles and its quota.
  isDerived: (live) =>
    !knownKind(live)?.holdsData &&
    (live.metadata.ownerReferences ?? []).some((owner) => owner.controller && isProject(owner)),
};
