export interface KubeEvent {
  involvedObject: { kind: string; name: string; uid?: string; fieldPath?: string };
  reason?: string;
  message?: string;
  lastTimestamp?: string | null;
  eventTime?: string | null;
  series?: { lastObservedTime?: string };
}

/** When it last happened, or 0 for no event. Which field tells depends on the API that its sender uses. */
export function timeOf(event: KubeEvent | undefined): number {
  return Date.parse(event?.series?.lastObservedTime ?? event?.lastTimestamp ?? event?.eventTime ?? "") || 0;
}

/** The last event whose words, as `wordsOf` gives them, match. */
export function latest(events: readonly KubeEvent[] | undefined, pattern: RegExp): KubeEvent | undefined {
  const matching = (events ?? []).filter((event) => pattern.test(wordsOf(event)));
  return matching.sort((a, b) => timeOf(a) - timeOf(b)).at(-1);
}

/** Of an event, a condition or a container's state: `FailedMount: MountVolume.SetUp failed for volume …`. */
export function wordsOf(said: { reason?: string; message?: string } | undefined): string {
  return [said?.reason, said?.message?.trim()].filter(Boolean).join(": ");
}
