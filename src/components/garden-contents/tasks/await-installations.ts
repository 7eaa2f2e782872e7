import { listSome } from "../../../kube/index.ts";
import type { Task } from "../../../operation/index.ts";
import { installationsOf } from "../observe/installations.ts";

/** An extension counts as failed if nothing changes for this long. */
const PATIENCE_MS = 5 * 60_000;

export function installationsTask(registrations: readonly string[]): Task<unknown> {
  return {
    title: "Extensions on the Seeds",
    run: async (context) => {
      const garden = context.read("garden");
      if (!context.wait) return;
      // Give up before the run's deadline, so that the error can name the extensions.
      const patience = { ms: () => Math.min(PATIENCE_MS, context.remainingMs()), sinceLastChange: true };
      const stuck = await context.waitUntil({ pauseMs: 1_000, patience }, async () => {
        const lines = (await installationsOf(garden, registrations)).flatMap(({ subject, readiness, isSeedSilent }) =>
          readiness.state === "ready" || isSeedSilent ? [] : `${subject}: ${readiness.reason}`,
        );
        return lines.length > 0 ? listSome(lines, 5, "\n") : undefined;
      });
      if (stuck !== undefined) throw new Error(`All objects are applied, but extensions do not come up:\n${stuck}`);
    },
  };
}
