import { Failure } from "../failure.ts";
import { isSnapshot } from "../format/names.ts";
import type { RestoreTarget } from "../protocol.ts";

const TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d)?(\.\d+)? ?(Z|[+-]\d\d:\d\d)?$/i;
const FORMS = `Give "latest", a time such as 2027-01-05T09:30:00Z, a revision, or the name of a snapshot.`;

function parseTime(text: string): string | undefined {
  const [, day, minute, second = ":00", fraction = "", zone] = TIME.exec(text) ?? [];
  if (day === undefined) return undefined;
  const local = `${day}T${minute}${second}`;
  if (zone === undefined) {
    throw new Failure("target", `The time ${text} has no zone. Write ${local}Z for UTC, or an offset such as +01:00.`);
  }
  const time = new Date(local + fraction + zone.toUpperCase());
  // Date takes 30 February for a day in March.
  if (Number.isNaN(time.getTime()) || !new Date(`${local}Z`).toISOString().startsWith(local)) {
    throw new Failure("target", `The time ${text} does not exist.`);
  }
  return time.toISOString();
}

/** Reads a target as a user writes it. Throws a Failure with the code `target`. */
export function parseTarget(given: string): RestoreTarget {
  const text = given.trim();
  if (text === "latest") return { kind: "latest" };
  if (isSnapshot(text)) return { kind: "snapshot", name: text };
  if (/^[1-9]\d*$/.test(text) && Number.isSafeInteger(Number(text)))
    return { kind: "revision", revision: Number(text) };
  const time = parseTime(text);
  if (time === undefined) throw new Failure("target", `${JSON.stringify(text)} is not a point to restore. ${FORMS}`);
  return { kind: "time", time };
}

/** The text that `parseTarget` reads as this target. */
export function formatTarget(target: RestoreTarget): string {
  switch (target.kind) {
    case "latest":
      return "latest";
    case "snapshot":
      return target.name;
    case "revision":
      return String(target.revision);
    case "time":
      return target.time;
  }
}
