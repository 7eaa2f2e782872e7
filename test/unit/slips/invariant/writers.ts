// One writer for each object.
import { installationOf } from "../../../../src/kube/marks.ts";
import { forbid, writesOf } from "./breach.ts";

export function judgeWriters(run) {
  const isTakenOver = ({ before, after }) =>
    before && after && installationOf(before) && installationOf(before) !== installationOf(after);
  forbid("one part has taken an object from another", writesOf(run).filter(isTakenOver));
}

/** Two parts that both applied one object would never come to rest. */
export function judgeQuiet(repeat) {
  forbid("a repeat has failed", repeat.error ? [repeat.error.message] : []);
  forbid("a repeat has written", writesOf(repeat));
}
