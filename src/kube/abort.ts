import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";

/** The longest delay that a timer takes; beyond it, Node fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Scope {
  signal: AbortSignal;
  abort(reason?: unknown): void;
  abortAfter(ms: number, reason: () => unknown): void;
  /** Aborts what still runs in it, and lets go of the parent. */
  end(): void;
  /** Only lets go, when nothing runs in it any more. */
  release(): void;
}

const ENDED = new Error("no longer needed");

/** A signal that also fires with its parent. Unlike `AbortSignal.any`, it leaves nothing behind on Node 20. */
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

/** Rejects with the signal's own reason. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  await delay(Math.min(ms, LONGEST_TIMER_MS), undefined, { signal }).catch(() => signal.throwIfAborted());
}

/** Stops waiting for shared work without cancelling it for the others. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
