import { Refusal, type DeletionRules } from "../../operation/index.ts";
import { CONTENTS, gardenNamespaceOf } from "./names.ts";
import { observeRemoval, usesOf } from "./observe/removal.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";
import { unregisterTask } from "./tasks/unregister.ts";
import { readConfigurations } from "./webhooks.ts";

export const deletion: DeletionRules<Settings, State> = {
  traces: ({ extensions }) => extensions.map(({ name }) => ({ cluster: "garden", ref: gardenNamespaceOf(name) })),

  async guard(_settings, context, leaving) {
    // The contents' own guard then decides whether the Extensions can go.
    if (leaving?.installations.includes(CONTENTS)) return;
    const uses = await usesOf(context.state?.extensions ?? [], context);
    const remedy =
      "Without its admission, the garden accepts any settings for it. To delete all the same, use --force.";
    if (uses.length > 0) throw new Refusal([...uses, remedy].join("\n"));
  },

  async plan(_settings, context) {
    const { state, inventory } = context;
    if (!state) return {};
    const configurations = await readConfigurations(context.cluster("garden"));
    const { unregister, made, leftovers } = await observeRemoval(
      { dropped: inventory, staying: [] },
      configurations,
      context,
    );
    return { task: unregisterTask(unregister), alsoRemove: made, stateWhileDeleting: { ...state, leftovers } };
  },
};
