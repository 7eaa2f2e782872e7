import { setTimeout as sleep } from "node:timers/promises";

/**
 * Repeats `check` until it gives something truthy, and returns that. So a field that is not there yet does not end the
 * wait, and neither does an error, unless it is `final`.
 */
export async function eventually(check, { timeout = 60_000, interval = 50, longest = Math.max(interval, 400) } = {}) {
  const deadline = Date.now() + timeout;
  for (let pause = interval; ; pause = Math.min(pause * 1.3, longest)) {
    try {
      const result = await check();
      if (result) return result;
      throw new Error(`still ${result} after ${timeout} ms: ${check}`);
    } catch (error) {
      if (error.final || Date.now() > deadline) throw error;
    }
    await sleep(pause);
  }
}

/** Makes a check out of steps that give nothing and throw when they fail, such as several assertions. */
export const passes = (steps) => async () => {
  await steps();
  return true;
};
