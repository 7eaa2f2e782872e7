// The shipper stores etcd's changes every few seconds. It keeps no state but the store, and gives up only on SIGTERM.
import type { Agent } from "../agent.ts";
import type { AgentRequest } from "../protocol.ts";
import { PACE, pause } from "./pace.ts";
import type { Shipper } from "./shipper.ts";
import { Progress, serveStatus } from "./status.ts";
import { shipStretch } from "./stretch.ts";

export async function ship(agent: Agent, { rules, etcd, port, pace }: AgentRequest<"ship">): Promise<object> {
  const shipper: Shipper = { agent, rules, etcd, pace: { ...PACE, ...pace }, progress: new Progress() };
  const { storeMs, checkMs } = shipper.pace;
  const stopping = new AbortController();
  process.on("SIGTERM", () => stopping.abort());
  const server = await serveStatus(shipper.progress, port);

  let delayMs = 0;
  try {
    while (await pause(delayMs, stopping.signal)) {
      try {
        await shipStretch(shipper, stopping.signal);
        delayMs = storeMs / 4;
      } catch (error) {
        if (stopping.signal.aborted) throw error;
        shipper.progress.noteProblem("start", error);
        delayMs = Math.min(Math.max(2 * delayMs, storeMs / 4), checkMs / 3);
      }
    }
    return {};
  } finally {
    server.close();
  }
}
