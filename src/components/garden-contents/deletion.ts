import { refKey, refOf, type Live } from "../../kube/index.ts";
import { Refusal, type DeletionRules, type Leaving, type ObserveContext } from "../../operation/index.ts";
import { wrongImports } from "./accidents.ts";
import { checkIdentity } from "./observe/identity.ts";
import { appliedObjects, describeKept } from "./observe/index.ts";
import { releasesFor } from "./observe/projects.ts";
import { whyKept } from "./observe/users.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";
import { releaseNamespacesTask } from "./tasks/release-namespaces.ts";

/** What stays holds on to what it uses in turn. */
async function held(
  settings: Settings,
  context: ObserveContext<State>,
  leaving: Leaving | undefined,
): Promise<Map<Live, string>> {
  const ours = (await appliedObjects(context)).filter(({ metadata }) => !metadata.deletionTimestamp);
  const kept = new Map<Live, string>();
  for (;;) {
    const rest = ours.filter((live) => !kept.has(live));
    const going = [...rest.map(refOf), ...(leaving?.objects ?? [])];
    const found = await whyKept(rest, { garden: context.cluster("garden"), settings, going, desired: [] });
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
    const reasons = describeKept(await held(settings, context, leaving));
    if (reasons.length > 0)
      throw new Refusal([...reasons, "See to that first, or use --force to leave these objects behind."].join("\n"));
  },

  async plan(settings, context, { force, leaving }) {
    const kept = force ? await held(settings, context, leaving) : new Map<Live, string>();
    for (const reason of describeKept(kept)) context.findings.warn([], `${reason} It stays.`);
    const applied = await appliedObjects(context);
    const deleted = applied.filter((live) => !kept.has(live));
    const releases = await releasesFor(context.cluster("garden"), deleted, settings);
    const listed = new Set(settings.contents.map(({ object }) => refKey(refOf(object))));
    const dropped = deleted.filter((live) => !listed.has(refKey(refOf(live))));
    const before = { state: context.state, applied, dropped, namespaces: new Map(), releases };
    return {
      losses: wrongImports(settings, before),
      task: releaseNamespacesTask(releases),
      spare: [...kept.keys()].map((live) => ({ cluster: "garden", ref: refOf(live) })),
    };
  },
};
