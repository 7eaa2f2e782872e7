/** `Date` headers count whole seconds and arrive late, so they cannot show a smaller difference. */
const RESOLUTION_MS = 5_000;

/** An API server's time, as its answers tell it. Until one has, it is this machine's. */
export class ServerClock {
  #offsetMs = -Infinity;

  /** A date is always somewhat old when it arrives, so the largest offset is the truest. */
  hear(date: string | undefined, localMs = Date.now()): void {
    const offsetMs = Date.parse(date ?? "") - localMs;
    if (offsetMs > this.#offsetMs) this.#offsetMs = offsetMs;
  }

  /** How far the server is ahead of this machine. */
  get offsetMs(): number {
    return Number.isFinite(this.#offsetMs) && Math.abs(this.#offsetMs) > RESOLUTION_MS ? this.#offsetMs : 0;
  }

  now(): Date {
    return new Date(Date.now() + this.offsetMs);
  }
}
