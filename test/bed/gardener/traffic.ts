import { setTimeout as sleep } from "node:timers/promises";
import { eventually, runtime } from "../index.ts";
import { expectWebhooksAnswer, tryRestricted } from "./installation.ts";

const listOne = (cluster) => cluster.raw("GET", "/apis/core.gardener.cloud/v1beta1/controllerregistrations?limit=1");

/**
 * The real API server stops taking requests a moment before it closes its connections, whatever its shutdown delay. In
 * that moment it answers with `Retry-After`, and Kubernetes' clients silently try again. The stand-in never gives this
 * answer.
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
  // Only the admission controller can refuse this request. Any other answer means that the webhook was not called or
  // not reached.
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
  // The API server takes a moment to start calling the webhooks that the previous run registered.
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
