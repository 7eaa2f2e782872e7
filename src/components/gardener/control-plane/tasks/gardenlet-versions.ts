import { CORE_GROUP } from "../../../../gardener-api/index.ts";
import type { Task } from "../../../../operation/index.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { gardenletsOf } from "../observe/versions.ts";
import { gardenletFaults } from "../upgrade.ts";

/**
 * Checks the gardenlets' versions after a downgrade that could not check them first. It only warns, because the newer
 * version may be what broke the API.
 */
export function gardenletVersionsTask({ garden, version }: ControlPlaneSettings): Task<unknown> {
  return {
    title: "Check the gardenlets' versions",
    needs: [{ cluster: garden, verb: "list", group: CORE_GROUP, resource: "seeds" }],
    run: async (context) => {
      const gardenlets = await gardenletsOf(context.read(garden));
      if (!gardenlets)
        context.warn(`Seeds cannot be listed. Make sure that no gardenlet is newer than ${version.text}.`);
      for (const fault of gardenletFaults(version, gardenlets)) context.warn(`${fault} Change their version now.`);
    },
  };
}
