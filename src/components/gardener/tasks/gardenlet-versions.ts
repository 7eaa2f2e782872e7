import type { Task } from "../../../operation/index.ts";
import { gardenletFaults } from "../decide/upgrade.ts";
import { gardenletsOf } from "../observe/versions.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenerState } from "../state/index.ts";

/** Makes up for the check that a downgrade had to skip. It only warns, since the newer version may be what broke the API. */
export function gardenletVersionsTask({ garden, version }: Settings): Task<GardenerState> {
  return {
    title: "Check the gardenlets' versions",
    needs: [{ cluster: garden, verb: "list", group: "core.gardener.cloud", resource: "seeds" }],
    run: async (context) => {
      const gardenlets = await gardenletsOf(context.read(garden));
      if (!gardenlets)
        context.warn(`Seeds cannot be listed. Make sure that no gardenlet is newer than ${version.text}.`);
      for (const fault of gardenletFaults(version, gardenlets)) context.warn(`${fault} Change their version now.`);
    },
  };
}
