import { refKey, refOf, type Live } from "../../kube/index.ts";
import { Refusal, type DeletionRules, type Leaving, type ObserveContext } from "../../operation/index.ts";
import { wrongImports } from "./accidents.ts";
import { checkIdentity } from "./observe/identity.ts";
import { appliedObjects, describeKept } from "./observe/index.ts";
import { releasesFor } from "./observe/projects.ts";
import { reasonsToKeep } from "./observe/users.ts";
import { withServedScopes } from "./scope.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";
import { releaseNamespacesTask } from "./tasks/release-namespaces.ts";

/**
 * The objects that cannot be deleted, each with its reason. An object that stays also keeps the objects that it uses.
 */
async function objectsInUse(
  settings: Settings,
  context: ObserveContext<State>,
  leaving: Leaving | undefined,
): Promise<Map<Live, string>> {
  const ours = (await appliedObjects(context)).filter(({ metadata }) => !metadata.deletionTimestamp);
  const kept = new Map<Live, string>();
  for (;;) {
    const rest = ours.filter((live) => !kept.has(live));
    const deletedRefs = [...rest.map(refOf), ...(leaving?.objects ?? [])];
    const found = await reasonsToKeep(rest, { garden: context.cluster("garden"), settings, deletedRefs, desired: [] });
    if (found.size === 0) return kept;
    for (const [live, reason] of found) kept.set(live, reason);
  }
}

export const deletion: DeletionRules<Settings, State> = {
  async traces(settings, context) {
    await checkIdentity(settings, context);
    return settings.contents.flatMap(({ object }) =>
      object.kind === "Namespace" ? [] : { cluster: "garden", ref: refOf(object) },
    );
  },

  async guard(settings, context, leaving) {
    const reasons = describeKept(await objectsInUse(settings, context, leaving));
    if (reasons.length > 0)
      throw new Refusal([...reasons, "Resolve that first, or use --force to leave these objects behind."].join("\n"));
  },

  async plan(settings, context, { force, leaving }) {
    const kept = force ? await objectsInUse(settings, context, leaving) : new Map<Live, string>();
    for (const reason of describeKept(kept)) context.findings.warn([], `${reason} It stays.`);
    const applied = await appliedObjects(context);
    const deleted = applied.filter((live) => !kept.has(live));
    const releases = await releasesFor(context.cluster("garden"), deleted, settings);
    const contents = await withServedScopes(settings.contents, context.cluster("garden"));
    const listed = new Set(contents.map(({ object }) => refKey(refOf(object))));
    const dropped = deleted.filter((live) => !listed.has(refKey(refOf(live))));
    const before = { state: context.state, applied, dropped, namespaces: new Map(), releases };
    return {
      losses: wrongImports({ ...settings, contents }, before),
      task: releaseNamespacesTask(releases),
      spare: [...kept.keys()].map((live) => ({ cluster: "garden", ref: refOf(live) })),
    };
  },
};
