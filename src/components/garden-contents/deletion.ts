import { refOf, type Live } from "../../kube/index.ts";
import { Refusal, type DeletionRules, type Leaving, type ObserveContext } from "../../operation/index.ts";
import { describeKept, removable } from "./observe/index.ts";
import { whyKept } from "./observe/users.ts";
import type { Settings } from "./settings.ts";

/** What stays holds on to what it uses in turn. */
async function held(context: ObserveContext<object>, leaving: Leaving | undefined): Promise<Map<Live, string>> {
  const ours = await removable(
    context,
    context.inventory.map(({ ref }) => ref),
  );
  const kept = new Map<Live, string>();
  for (;;) {
    const rest = ours.filter((live) => !kept.has(live));
    const going = [...rest.map(refOf), ...(leaving?.objects ?? [])];
    const found = await whyKept(rest, { garden: context.runtime, going, desired: [] });
    if (found.size === 0) return kept;
    for (const [live, reason] of found) kept.set(live, reason);
  }
}

export const deletion: DeletionRules<Settings, object> = {
  traces: ({ contents }) =>
    contents.flatMap(({ object }) => (object.kind === "Namespace" ? [] : { cluster: "runtime", ref: refOf(object) })),

  async guard(_, context, leaving) {
    const reasons = describeKept(await held(context, leaving));
    if (reasons.length > 0)
      throw new Refusal([...reasons, "See to that first, or use --force to leave these objects behind."].join("\n"));
  },

  async plan(_, context, { force, leaving }) {
    const kept = force ? await held(context, leaving) : new Map<Live, string>();
    for (const reason of describeKept(kept)) context.findings.warn([], `${reason} It stays.`);
    return { spare: [...kept.keys()].map((live) => ({ cluster: "runtime", ref: refOf(live) })) };
  },
};
