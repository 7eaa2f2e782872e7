import { setTimeout as sleep } from "node:timers/promises";
import type { ShipperPace } from "../protocol.ts";

export const PACE: ShipperPace = {
  storeMs: 2000,
  checkMs: 30_000,
  mergeMs: 10 * 60_000,
  // A little over an hour, so that an hourly CronJob comes first.
  snapshotMs: 70 * 60_000,
  stallMs: 4000,
  backlogBytes: 24 * 1024 * 1024,
};

/** Waits, and says whether to go on. */
export async function pause(ms: number, signal: AbortSignal): Promise<boolean> {
  await sleep(ms, undefined, { signal }).catch(() => {});
  return !signal.aborted;
}
