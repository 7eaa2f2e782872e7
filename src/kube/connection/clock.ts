/** `Date` headers have whole seconds and arrive with a delay, so smaller clock differences cannot be measured. */
const RESOLUTION_MS = 5_000;

/** An API server's time, from the `Date` headers of its responses. Before the first response, it is the local time. */
export class ServerClock {
  #offsetMs = -Infinity;

  /**
   * Records a `Date` header. The header is always slightly old when it arrives, so the largest offset is the most
   * accurate.
   */
  recordDate(date: string | undefined, localMs = Date.now()): void {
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
