// Listings of stores, for the tests of the agent's rules. Times are given in hours since 1 January 2027.
import { changesName, snapshotName } from "../../../src/backup-agent/index.ts";

export const chain = (number) => `${number}-${String(10 - number).repeat(16)}`;
export const at = (hours) => new Date(Date.UTC(2027, 0, 1) + hours * 3_600_000).toISOString();
export const file = (name, hours = 0) => ({ name, bytes: 10, modified: at(hours) });

export const snapshot = (number, revision, hours, more = {}) =>
  file(snapshotName({ chain: chain(number), revision, time: at(hours) }, { sealed: true, ...more }), hours);

export const changes = (number, first, last, hours) =>
  file(changesName({ chain: chain(number), first, last, time: at(hours), digest: "ab" }, true), hours);

/** A snapshot each hour, 100 revisions apart, and files of changes that each reach across a snapshot. */
export function hourly(number, count, firstHour = 0) {
  return Array.from({ length: count }, (_, index) => [
    snapshot(number, 100 * index + 50, firstHour + index),
    changes(number, 100 * index + 1, 100 * index + 100, firstHour + index + 0.5),
  ]).flat();
}
