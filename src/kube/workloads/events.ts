export interface KubeEvent {
  involvedObject: { kind: string; name: string; uid?: string; fieldPath?: string };
  reason?: string;
  message?: string;
  lastTimestamp?: string | null;
  eventTime?: string | null;
  series?: { lastObservedTime?: string };
}

/**
 * When the event last happened, or 0 if there is no event. The field that holds the time depends on the sender's API.
 */
export function timeOf(event: KubeEvent | undefined): number {
  return Date.parse(event?.series?.lastObservedTime ?? event?.lastTimestamp ?? event?.eventTime ?? "") || 0;
}

/** The most recent event whose `reason: message` text matches the pattern. */
export function latest(events: readonly KubeEvent[] | undefined, pattern: RegExp): KubeEvent | undefined {
  const matching = (events ?? []).filter((event) => pattern.test(wordsOf(event)));
  return matching.sort((a, b) => timeOf(a) - timeOf(b)).at(-1);
}

/**
 * Joins the reason and message of an event, a condition or a container state: `FailedMount: MountVolume.SetUp failed
 * …`.
 */
export function wordsOf(said: { reason?: string; message?: string } | undefined): string {
  return [said?.reason, said?.message?.trim()].filter(Boolean).join(": ");
}
