import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";

/** The longest delay that a timer supports. With a longer one, Node fires the timer immediately. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Scope {
  signal: AbortSignal;
  abort(reason?: unknown): void;
  abortAfter(ms: number, reason: () => unknown): void;
  /** Aborts any work that still runs in the scope, and detaches the scope from its parent. */
  end(): void;
  /** Detaches the scope from its parent without aborting. Use it when no work runs in the scope any more. */
  release(): void;
}

const ENDED = new Error("no longer needed");

/** Creates a signal that also fires when its parent does. Unlike `AbortSignal.any`, it leaks no memory on Node 20. */
export function scopeOf(parent?: AbortSignal): Scope {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  let timer: NodeJS.Timeout | undefined;
  const follow = (): void => controller.abort(parent?.reason);
  if (parent?.aborted) follow();
  parent?.addEventListener("abort", follow, { once: true });
  const release = (): void => {
    clearTimeout(timer);
    parent?.removeEventListener("abort", follow);
  };
  return {
    signal: controller.signal,
    abort: (reason) => controller.abort(reason),
    abortAfter: (ms, reason) => {
      clearTimeout(timer);
      timer = setTimeout(() => controller.abort(reason()), Math.min(Math.max(ms, 0), LONGEST_TIMER_MS));
    },
    release,
    end: () => {
      release();
      controller.abort(ENDED);
    },
  };
}

/** Waits for `ms`. If the signal fires first, it rejects with the signal's reason. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  await delay(Math.min(ms, LONGEST_TIMER_MS), undefined, { signal }).catch(() => signal.throwIfAborted());
}

/** Waits for `work` until the signal fires. The work is not cancelled, because other callers may share it. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
