// A stand-in for time. It moves only when a run has nothing left to do but wait, so that no test waits at all.
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { replace } from "./replace.ts";

/** Timers fire late, as on a slow machine, so that a long wait takes few rounds. */
const TICK_MS = 3_000;
const STUCK_SECONDS = 120;

const realDelay = timers.setTimeout;
const pending = new Set();
const outside = new Set();
let nowMs = 0;

export const setTime = (ms) => (nowMs = ms);

function setTimer(fire, ms = 0) {
  const timer = { at: nowMs + ms, fire, unref: () => timer };
  pending.add(timer);
  return timer;
}

function delay(ms, value, { signal } = {}) {
  return new Promise((resolve, reject) => {
    const abort = () => {
      pending.delete(timer);
      reject(signal.reason);
    };
    const timer = setTimer(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    }, ms);
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort, { once: true });
  });
}

export function replaceClock() {
  const { clearTimeout } = globalThis;
  replace(Date, "now", () => nowMs);
  replace(performance, "now", () => nowMs);
  replace(globalThis, "setTimeout", setTimer);
  replace(globalThis, "clearTimeout", (timer) => pending.delete(timer) || clearTimeout(timer));
  replace(timers, "setTimeout", delay);
  syncBuiltinESMExports();
}

/** Time stands still during work that takes real time, such as writing a file or making a key. */
export function outsideTime(work) {
  const promise = Promise.resolve(work);
  const ended = promise.catch(() => {}).then(() => outside.delete(ended));
  outside.add(ended);
  return promise;
}

/** Lets time pass until the work has ended. Gives `{ value }` or `{ error }`. */
export async function untilEnded(work) {
  let ending;
  const deadline = process.uptime() + STUCK_SECONDS;
  // Between two parts of a command, no timer is set, and it may be loading a module.
  const realWork = () => {
    if (process.uptime() > deadline) throw new Error("the run waits for something that never comes");
    return realDelay(1);
  };
  work.then(
    (value) => (ending = { value }),
    (error) => (ending = { error }),
  );
  for (;;) {
    await timers.setImmediate();
    if (ending) break;
    if (outside.size > 0) await Promise.all(outside);
    else if (pending.size === 0) await realWork();
    else {
      nowMs += TICK_MS;
      for (const timer of [...pending]) if (timer.at <= nowMs && pending.delete(timer)) timer.fire();
    }
  }
  pending.clear();
  return ending;
}
