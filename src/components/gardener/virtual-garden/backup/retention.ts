// Which snapshots a good backup deletes: those past the retention, except the newest few and those of the last restore.
import { parseDuration } from "../../../../imports/index.ts";
import type { Container } from "../../../../manifests/index.ts";
import { pathIn, rclone, SCRATCH, type JobContext } from "../objects/job-steps.ts";
import type { Backup } from "../settings/index.ts";
import { CHECKED_PREFIX, SNAPSHOT_PREFIX } from "./store.ts";

const ALWAYS_KEPT = 5;
const LONGEST_LINE = `${SNAPSHOT_PREFIX}before-restore-xxxxx.db\n`.length;
/** `rclone tree` prints the folder first. */
const FIRST_LINE = "/\n".length;

/** rclone cannot count files, and there is no shell. So a sorted list is cut after the room that the longest names need. */
export function pruningSteps(context: JobContext, backup: Backup): Container[] {
  const snapshots = `/${SNAPSHOT_PREFIX}*.db`;
  const sorted = `${SCRATCH.path}/sorted`;
  const newest = `${SCRATCH.path}/newest`;
  const order = ["--sort-modtime", "--sort-reverse", "--level=1", "--noindent", "--noreport", "--color=never"];
  const size = FIRST_LINE + ALWAYS_KEPT * LONGEST_LINE;
  // With `md5all`, a list that fits into one piece gets the same file name as a longer one.
  const pieces = `:chunker,remote=${SCRATCH.path}/pieces,chunk_size=${size}B,hash_type=md5all:sorted`;
  const firstPiece = `--files-from=${SCRATCH.path}/pieces/sorted.rclone_chunk.001`;
  // A dry run writes down the lines that name a file, without the folder and the line that was cut.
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
    rclone(context, "sort", ["tree", ...order, `--include=${snapshots}`, `--output=${sorted}`, pathIn(backup)], backup),
    rclone(context, "cut", ["copyto", sorted, pieces], {}),
    rclone(context, "newest", [...names, pathIn(backup), `${SCRATCH.path}/none`], backup),
    rclone(context, "prune", ["delete", ...old, pathIn(backup)], backup),
  ];
}
