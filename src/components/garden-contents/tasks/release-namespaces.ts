import { refOf, sleep, type Live } from "../../../kube/index.ts";
import type { Task } from "../../../operation/index.ts";
import { KEEP_NAMESPACE, PROJECT_UID, projectLabels } from "../names.ts";
import type { NamespaceRelease } from "../observe/projects.ts";
import { hasLabelsOf } from "../project-namespace.ts";
import { patchNamespace } from "./patch-namespace.ts";

/** Gardener reads namespaces from a cache, and nothing shows when that cache has caught up. */
const CACHE_DELAY_MS = 2_000;

/** One write must remove labels and owner together: while the labels are there, Gardener may put the owner back. */
function releasedMetadata(namespace: Live, project: Live): object {
  const { annotations = {}, ownerReferences = [] } = namespace.metadata;
  const owners = ownerReferences.filter(({ uid }) => uid !== project.metadata.uid);
  const labels = hasLabelsOf(namespace, project) ? Object.keys(projectLabels(project.metadata.name)) : [];
  return {
    labels: Object.fromEntries(labels.map((key) => [key, null])),
    annotations: {
      [KEEP_NAMESPACE]: "true",
      ...(annotations[PROJECT_UID] === project.metadata.uid && { [PROJECT_UID]: null }),
    },
    ownerReferences: owners.length > 0 ? owners : null,
  };
}

/** Detaches each namespace from its Project, so that deleting the Project does not delete the namespace. */
export function releaseNamespacesTask(releases: readonly NamespaceRelease[]): Task<unknown> | undefined {
  if (releases.length === 0) return undefined;
  return {
    title: "Keep the namespaces of deleted Projects",
    effects: releases.map(({ project, namespace }) => ({
      cluster: "garden",
      ref: refOf(namespace),
      action: "change",
      detail: `release it from Project/${project.metadata.name}, so that it stays`,
    })),
    run: async (context) => {
      for (const { project, namespace } of releases) {
        await patchNamespace(context, namespace.metadata.name, (live) => releasedMetadata(live, project));
      }
      const wereKept = releases.every(({ namespace }) => namespace.metadata.annotations?.[KEEP_NAMESPACE] === "true");
      if (!wereKept) await sleep(CACHE_DELAY_MS, context.signal);
    },
  };
}
