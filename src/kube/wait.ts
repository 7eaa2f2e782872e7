import { sleep } from "./abort.ts";

/** Gives what it is still waiting for, or undefined once the wait is over. */
export type Attempt = () => Promise<string | undefined>;

export interface Patience {
  /** How long to wait. It may depend on what is being waited for. */
  ms: number | ((reason: string) => number);
  /** Counts from the last time that the reason changed, so that slow progress is no failure. Default: from the start. */
  sinceLastChange?: boolean;
}

export interface PollOptions {
  signal: AbortSignal;
  /** Between two attempts. Default: half a second. */
  pauseMs?: number;
  /** Without it, only the signal ends the wait. */
  patience?: Patience;
  onWaiting?(reason: string): void;
}

/** Repeats `attempt` until it gives undefined. If the patience runs out first, it gives the last reason. */
export async function pollUntil(options: PollOptions, attempt: Attempt): Promise<string | undefined> {
  const { signal, pauseMs = 500, patience, onWaiting } = options;
  let since = performance.now();
  let previous: string | undefined;
  for (let reason = await attempt(); reason !== undefined; reason = await attempt()) {
    if (patience?.sinceLastChange && reason !== previous) since = performance.now();
    previous = reason;
    const limitMs = typeof patience?.ms === "function" ? patience.ms(reason) : (patience?.ms ?? Infinity);
    if (performance.now() - since >= limitMs) return reason;
    onWaiting?.(reason);
    await sleep(pauseMs, signal);
  }
  return undefined;
}
