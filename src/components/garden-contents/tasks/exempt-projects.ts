// Gardener deletes a Project that has been idle for some months, unless an annotation of its namespace exempts it.
import type { Live } from "../../../kube/index.ts";
import { ANY, type Task } from "../../../operation/index.ts";
import { PROJECT_LABEL, projectLabels, SKIP_STALE_CHECK } from "../names.ts";
import type { ListedProject } from "../observe/projects.ts";
import { namespaceOf, namespaceRef } from "../project-namespace.ts";
import { patchNamespace } from "./patch-namespace.ts";

/** The labels are missing if a run has released the namespace, and has then failed to delete the Project. */
function missingMetadata({ metadata }: Live, project: string): object | undefined {
  const labelled = metadata.labels?.[PROJECT_LABEL];
  const isExempt = metadata.annotations?.[SKIP_STALE_CHECK] === "true";
  if (labelled !== undefined && (labelled !== project || isExempt)) return undefined;
  return { labels: projectLabels(project), annotations: { [SKIP_STALE_CHECK]: "true" } };
}

/**
 * For Projects whose Namespace is not listed. Gardener creates that namespace, so this task runs after they are ready.
 */
export function exemptProjectsTask(
  projects: readonly ListedProject[],
  namespaces: ReadonlyMap<string, Live>,
): Task<unknown> | undefined {
  const due = projects.filter(({ ref, namespace }) => {
    const live = namespace === undefined ? undefined : namespaces.get(namespace);
    return !live || missingMetadata(live, ref.name) !== undefined;
  });
  if (due.length === 0) return undefined;
  return {
    title: "Exempt Projects from deletion when idle",
    effects: due.map(({ namespace = ANY }) => ({
      cluster: "garden",
      ref: namespaceRef(namespace),
      action: "change",
      detail: "keep Gardener from deleting its Project when that is idle",
    })),
    run: async (context) => {
      for (const { ref } of due) {
        const project = context.live.get("garden", ref);
        const name = project && namespaceOf(project);
        if (name !== undefined) await patchNamespace(context, name, (live) => missingMetadata(live, ref.name));
      }
    },
  };
}
