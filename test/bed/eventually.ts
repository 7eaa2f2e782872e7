import { setTimeout as sleep } from "node:timers/promises";

/**
 * Repeats `check` until it returns something truthy, and returns that value. An error does not end the wait, unless the
 * error has `final` set.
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

/** Turns steps that return nothing and throw when they fail, such as assertions, into a check for `eventually`. */
export const passes = (steps) => async () => {
  await steps();
  return true;
};
