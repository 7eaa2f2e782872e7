import { setTimeout as sleep } from "node:timers/promises";

/** Repeats `check` until it neither throws nor returns `false`, and returns its result. A `final` error ends it. */
export async function eventually(check, { timeout = 60_000, interval = 50, longest = Math.max(interval, 400) } = {}) {
  const deadline = Date.now() + timeout;
  for (let pause = interval; ; pause = Math.min(pause * 1.3, longest)) {
    try {
      const result = await check();
      if (result !== false) return result;
      throw new Error(`still false after ${timeout} ms: ${check}`);
    } catch (error) {
      if (error.final || Date.now() > deadline) throw error;
    }
    await sleep(pause);
  }
}
