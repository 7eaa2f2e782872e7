import { setTimeout as sleep } from "node:timers/promises";
import { eventually, runtime } from "../index.ts";
import { expectWebhooksAnswer, tryRestricted } from "./installation.ts";

const listOne = (cluster) => cluster.raw("GET", "/apis/core.gardener.cloud/v1beta1/controllerregistrations?limit=1");

/**
 * The real API server stops taking requests a moment before it closes its connections, whatever its shutdown delay, and
 * in between tells the caller when to come back. Kubernetes' clients do so unseen. The stand-in never answers this.
 */
const isSentOn = ({ headers, body }) => headers["retry-after"] && body.message === "apiserver is shutting down";

const calls = {
  "aggregated API": async (cluster) => {
    const first = await listOne(cluster);
    const { status, body } = isSentOn(first)
      ? await sleep(1000 * first.headers["retry-after"]).then(() => listOne(cluster))
      : first;
    if (status === 200) return undefined;
    const [{ reason, message }] = (await cluster.get("APIService", "v1beta1.core.gardener.cloud")).status.conditions;
    return `${status} ${body.message ?? body} (APIService: ${reason}, ${message})`;
  },
  // Only the admission controller can refuse this, so any other answer means that it was not asked or not reached.
  webhook: async (cluster) => {
    const { status, body } = await tryRestricted(cluster);
    return body.message?.includes("denied the request") ? undefined : `${status} ${body.message ?? "allowed"}`;
  },
};

/**
 * Calls the aggregated API and a webhook again and again while `action` runs, and until the pods that it replaced are
 * gone. Gives `{ result, calls, failures }`.
 */
export async function withTraffic({ cluster }, action, { pause = 25, timeout } = {}) {
  // The API server takes a moment to call webhooks that the run before has registered.
  await expectWebhooksAnswer({ cluster });
  const report = { calls: 0, failures: [] };
  let running = true;
  const clients = Object.entries(calls).map(async ([name, call]) => {
    for (; running; await sleep(pause)) {
      const failure = await call(cluster).catch((error) => error.message);
      report.calls++;
      if (failure) report.failures.push(`${new Date().toISOString()} ${name}: ${failure}`);
    }
  });
  try {
    report.result = await action();
    await eventually(async () => (await runtime.list("Pod")).every(({ metadata }) => !metadata.deletionTimestamp), {
      timeout,
    });
  } finally {
    running = false;
    await Promise.all(clients);
  }
  return report;
}
