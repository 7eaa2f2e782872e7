import { readGardenIdentity } from "../../../gardener-api/index.ts";
import { identityConflict, WrongCluster, type ObserveContext } from "../../../operation/index.ts";
import type { Settings } from "../settings.ts";
import type { State } from "../state.ts";

/**
 * Refuses imports that name another landscape than this garden's, or that name none although the last run's imports
 * did. This is not the component's `identity` capability, which would derive the objects' marks from the name.
 */
export async function checkIdentity({ identity }: Settings, { cluster, state }: ObserveContext<State>): Promise<void> {
  const garden = cluster("garden");
  if (identity === undefined) {
    if (state?.identity === undefined) return;
    const name = JSON.stringify(state.identity);
    throw new WrongCluster(
      `The ${garden.label} holds the contents of the landscape ${name}, and these imports give no identity. ` +
        `Is an overlay missing? If these are the complete contents of that landscape, add identity: ${name} to them.`,
    );
  }
  const published = await readGardenIdentity(garden);
  const conflict = identityConflict([
    { identity: published ?? state?.identity, source: `the ${garden.label}` },
    { identity, source: "the import identity" },
  ]);
  if (conflict) throw new WrongCluster(conflict);
}
