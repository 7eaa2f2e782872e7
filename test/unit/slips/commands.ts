// Runs one command of the real engine against the world, and notes all that the stand-ins have seen of it.
import { classifyText } from "../../../src/exports/former.ts";
import { replacementRefusal } from "../../../src/exports/owner.ts";
import { listBackups, takeBackup, verifyBackup } from "../../../src/landscape/backups/commands.ts";
import { readTarget } from "../../../src/landscape/backups/input.ts";
import { restoreReport, runRestore } from "../../../src/landscape/backups/restore-report.ts";
import { announce, prepareRestore } from "../../../src/landscape/backups/restore.ts";
import { WrongCluster } from "../../../src/operation/model/refusal.ts";
import { SILENT } from "../../../src/operation/model/reporter.ts";
import { narrowed, withConfirmations } from "../../../src/operation/parts/list.ts";
import { planParts, statusOfParts } from "../../../src/operation/parts/reading.ts";
import { deleteParts, reconcileParts } from "../../../src/operation/parts/writing.ts";
import { partsFor } from "./imports.ts";
import { isSealedText } from "./keys.ts";
import { remembering } from "./remembering.ts";
import { untilEnded } from "./stand-ins/clock.ts";
import { listen } from "./stand-ins/listener.ts";
import { routeTo } from "./stand-ins/network.ts";
import { learnKeys, siteOf } from "./world.ts";

/** Longer than a restore waits for a dead disk. */
const TIMEOUT_MS = 300_000;

const choiceOf = ({ target }) => ({ target: readTarget(target.text, "--to") });

async function restore(parts, options, notes) {
  const prepared = await prepareRestore(parts, choiceOf(options), options);
  notes.prepared = prepared;
  if (options.dryRun) return [];
  announce(prepared, options, (code) => `--confirm ${code}`);
  const results = await runRestore(prepared, options);
  notes.report = restoreReport(prepared, results);
  return results;
}

const reporting = (command) => async (parts, options, notes) => {
  notes.report = await command(parts, options);
  return [];
};

/** Each calls what the command line calls, and gives one result for each part. It may add to `notes`. */
const OPERATIONS = {
  plan: planParts,
  status: statusOfParts,
  reconcile: reconcileParts,
  delete: deleteParts,
  restore,
  backup: reporting(takeBackup),
  list: reporting((parts, options) => listBackups(parts, undefined, options)),
  verify: reporting((parts, options) => verifyBackup(parts, choiceOf(options), options)),
};

/** What the operator types, with this command's slips. Whoever pastes sealed exports always gives their key. */
function invocationOf({ slip, given, wishes }) {
  const landscape = "landscape" in slip ? slip.landscape : "production";
  const wish = wishes[landscape];
  return {
    cluster: "production",
    exportsPath: "production",
    identity: isSealedText(wish?.restoreFrom) ? wish.pastedBy : undefined,
    ...given,
    ...slip,
    landscape,
    installation: landscape ?? "the base alone",
    wish,
  };
}

const classified = remembering((text) => classifyText("gardener", text));

/** As the command line joins the real rule to a file. */
function exportOptions(world, { foundation, groups }, path, wrote) {
  if (groups[0][0] !== foundation.part) return {};
  const destination = { path, component: foundation.part.input.format, withoutKeys: false };
  return {
    checkDestination: async (run) => {
      const refusal = replacementRefusal(destination, await classified(world.files[path] ?? ""), run);
      if (refusal !== undefined) throw new WrongCluster(refusal);
    },
    publish: async (exports) => {
      world.files = { ...world.files, [path]: JSON.stringify(exports) };
      wrote();
    },
  };
}

/**
 * Gives the invocation with `{ results, error, log, calls, fileLog, doneTasks, wasKilled }`, and the notes of its operation.
 */
export async function runCommand(world, operation, { codes = [], killAfter, ...flags } = {}) {
  const invocation = invocationOf(world);
  const { cluster, only, exportsPath } = invocation;
  const site = siteOf(world, cluster);
  site.storage.log = [];
  const { seen, handlers, wrote, signal } = listen(site, killAfter);
  routeTo(handlers);
  const notes = {};

  async function run() {
    const parts = withConfirmations(narrowed(await partsFor(invocation), only, "--only"), codes, "--confirm");
    const exporting = ["reconcile", "restore"].includes(operation) && exportOptions(world, parts, exportsPath, wrote);
    const options = { reporter: SILENT, signal, timeoutMs: TIMEOUT_MS, ...flags, ...exporting };
    return OPERATIONS[operation](parts, options, notes);
  }

  const { value, error } = await untilEnded(run());
  if (seen.fault) throw seen.fault;
  await learnKeys(world);
  const results = value ?? error.results ?? [];
  const logs = { log: [...site.storage.log], fileLog: site.fileLog, doneTasks: site.doneTasks };
  return { ...invocation, ...flags, ...seen, ...notes, ...logs, operation, results, error };
}
