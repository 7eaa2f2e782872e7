import { sharedPath } from "./shared.ts";

/** A suite that needs a path in the reference folder. Without it, its tests show as skipped, with the reason. */
export function describeWithShared(path, title, tests) {
  if (sharedPath(path)) describe(title, tests);
  else describe.skip(`${title} (skipped: ../shared/${path} is absent)`, tests);
}
