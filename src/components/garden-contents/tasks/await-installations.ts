import { sleep } from "../../../kube/index.ts";
import type { Task } from "../../../operation/index.ts";
import { installationsOf } from "../observe/installations.ts";

const PAUSE_MS = 1_000;
/** Without any news for this long, an extension has failed: five minutes by default. */
const PATIENCE_IN_TIMEOUTS = 60;
const MOST_NAMED = 5;

export function installationsTask(registrations: readonly string[]): Task<unknown> {
  return {
    title: "Extensions on the Seeds",
    run: async (context) => {
      const garden = context.read("garden");
      let last = { state: "", since: 0 };
      while (context.wait) {
        const lines = (await installationsOf(garden, registrations)).flatMap(({ subject, readiness, isSeedSilent }) =>
          readiness.state === "ready" || isSeedSilent ? [] : `${subject}: ${readiness.reason}`,
        );
        if (lines.length === 0) return;
        const state = [
          ...lines.slice(0, MOST_NAMED),
          ...(lines.length > MOST_NAMED ? [`and ${lines.length - MOST_NAMED} more`] : []),
        ].join("\n");
        if (state !== last.state) last = { state, since: performance.now() };
        const patienceMs = Math.min(garden.settings.timeoutMs * PATIENCE_IN_TIMEOUTS, context.remainingMs());
        if (performance.now() - last.since > patienceMs)
          throw new Error(`All is applied, but extensions do not come up:\n${state}`);
        context.progress(state);
        await sleep(PAUSE_MS, context.signal);
      }
    },
  };
}
