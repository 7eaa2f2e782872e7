// A successful backup deletes the snapshots that are older than the retention. The newest few, and the files of the
// last restore, always stay.
import { parseDuration } from "../../../../imports/index.ts";
import type { Container } from "../../../../manifests/index.ts";
import { pathIn, rcloneStep, SCRATCH, type JobContext } from "../jobs/steps.ts";
import type { Backup } from "../settings.ts";
import { CHECKED_PREFIX, SNAPSHOT_PREFIX } from "./store.ts";

const ALWAYS_KEPT = 5;
const LONGEST_LINE = `${SNAPSHOT_PREFIX}before-restore-xxxxx.db\n`.length;
/** `rclone tree` prints the folder first. */
const FIRST_LINE = "/\n".length;

/**
 * rclone cannot count files, and the image has no shell. So the steps sort the names by age, cut that list after as
 * many bytes as five of the longest names need, and spare the files in the first piece.
 */
export function pruningSteps(context: JobContext, backup: Backup): Container[] {
  const snapshots = `/${SNAPSHOT_PREFIX}*.db`;
  const sorted = `${SCRATCH.path}/sorted`;
  const newest = `${SCRATCH.path}/newest`;
  const order = ["--sort-modtime", "--sort-reverse", "--level=1", "--noindent", "--noreport", "--color=never"];
  const size = FIRST_LINE + ALWAYS_KEPT * LONGEST_LINE;
  // With `md5all`, a list that fits into one piece gets the same file name as a longer one.
  const pieces = `:chunker,remote=${SCRATCH.path}/pieces,chunk_size=${size}B,hash_type=md5all:sorted`;
  const firstPiece = `--files-from=${SCRATCH.path}/pieces/sorted.rclone_chunk.001`;
  // This dry run writes down only the lines that name a file. That drops the folder's line, and the line that was cut
  // in two.
  const names = ["copy", "--dry-run", "--quiet", firstPiece, `--missing-on-dst=${newest}`];
  const old = [
    `--min-age=${Math.ceil(parseDuration(backup.retention) / 1000)}s`,
    `--exclude-from=${newest}`,
    ...context.keptFiles.map((name) => `--filter=- /${name}`),
    `--filter=+ ${snapshots}`,
    `--filter=+ /${CHECKED_PREFIX}${"[0-9a-f]".repeat(12)}.db`,
    "--filter=- **",
  ];
  return [
    rcloneStep(
      context,
      "sort",
      ["tree", ...order, `--include=${snapshots}`, `--output=${sorted}`, pathIn(backup)],
      backup,
    ),
    rcloneStep(context, "cut", ["copyto", sorted, pieces], {}),
    rcloneStep(context, "newest", [...names, pathIn(backup), `${SCRATCH.path}/none`], backup),
    rcloneStep(context, "prune", ["delete", ...old, pathIn(backup)], backup),
  ];
}
