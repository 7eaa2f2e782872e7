import type { ObjectRef } from "../../../kube/index.ts";
import type { Task, TaskContext } from "../../../operation/index.ts";
import { NAMESPACE, POD_LABEL } from "../names.ts";
import { readConfigurations, registrationOf } from "../webhooks.ts";

interface Program {
  name: string;
  services: readonly ObjectRef[];
}

/** Only the leading pod registers, and after a roll-out it must first be elected. */
const PATIENCE_MS = 120_000;
const PAUSE_MS = 500;

async function firstUnregistered(
  context: TaskContext<unknown>,
  programs: readonly Program[],
): Promise<string | undefined> {
  const configurations = await readConfigurations(context.read("garden"));
  for (const { name, services } of programs) {
    const readiness = await registrationOf(services, configurations, context.read("runtime"));
    if (readiness.state !== "ready") return `the admission of ${name}: ${readiness.reason}`;
  }
  return undefined;
}

/** The contents must not be written before the webhooks check them. */
export function awaitWebhooksTask(programs: readonly Program[]): Task<unknown> | undefined {
  if (programs.length === 0) return undefined;
  return {
    title: "Wait for the webhooks",
    run: async (context) => {
      const patience = { ms: context.wait ? PATIENCE_MS : 0 };
      const late = await context.waitUntil({ pauseMs: PAUSE_MS, patience }, () => firstUnregistered(context, programs));
      if (late === undefined) return;
      if (!context.wait) return { pending: `Wait for ${late}. Run again.` };
      throw new Error(`Gave up waiting for ${late}. See: kubectl logs -n ${NAMESPACE} -l ${POD_LABEL}`);
    },
  };
}
