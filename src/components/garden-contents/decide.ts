import { describeRef, refOf, sleep } from "../../kube/index.ts";
import type { Plan, Task } from "../../operation/index.ts";
import { wavesOf } from "./objects/index.ts";
import { registrationsOf, type Observed } from "./observe/index.ts";
import { installationsOf } from "./observe/installations.ts";
import type { Settings } from "./settings.ts";

const PAUSE_MS = 1_000;
/** Without any news for this long, an extension has failed: five minutes by default. */
const PATIENCE_IN_TIMEOUTS = 60;
const MOST_NAMED = 5;

function installationsTask(registrations: readonly string[]): Task<unknown> {
  return {
    title: "Extensions on the Seeds",
    writes: false,
    run: async (context) => {
      const garden = context.cluster("runtime");
      let last = { state: "", since: 0 };
      while (context.wait) {
        const lines = (await installationsOf(garden, registrations)).flatMap(({ subject, readiness }) =>
          readiness.state === "ready" ? [] : `${subject}: ${readiness.reason}`,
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

export async function decide(settings: Settings, { installations }: Observed): Promise<Plan<object>> {
  const registrations = registrationsOf(settings);
  const wait = { title: "Extensions", task: registrations.length > 0 ? installationsTask(registrations) : undefined };
  const exports = (): object => ({ objects: settings.contents.map(({ object }) => describeRef(refOf(object))) });
  return {
    stages: [{ title: "Contents", state: {}, waves: [...wavesOf(settings.contents), wait], exports }],
    checks: installations.map(({ ref, subject, readiness }) => ({
      cluster: "runtime",
      ref,
      readiness,
      detail: subject,
    })),
  };
}
