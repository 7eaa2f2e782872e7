// `npm test` and the other tiers. ../suites.ts says what each tier holds.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { realNode } from "../../node/bed/host.ts";
import { inside, keptBed, quickBed, stopBed } from "../host/bed.ts";
import { findAge, findHelm } from "../host/binaries.ts";
import { programsBed } from "../host/programs.ts";
import { summary } from "../host/report.ts";
import { build, run } from "../host/run.ts";
import { batchesOf, filesOfTiers, isOfCi, suiteOf, testFiles, TIERS } from "../suites.ts";

// Mocha's own launcher would start a second Node for these options, and exit 0 if a SIGINT ended that second Node.
const nodeOptions = JSON.parse(readFileSync(".mocharc.json", "utf8"))["node-option"].map((option) => `--${option}`);
const mocha = [process.execPath, ...nodeOptions, createRequire(import.meta.url).resolve("mocha/lib/cli/cli.js")];
// Mocha writes to a pipe, and cannot tell that a terminal is behind it.
if (process.stdout.hasColors?.()) mocha.push("--color");

/** The daemon logs what no test can see, such as a kubelet that has crashed. */
function daemonLog(bed) {
  if (!bed.pid) return "";
  const log = readFileSync(join(bed.folder, "daemon.log"), "utf8").split("\n").slice(-40).join("\n");
  return log && `The ${bed.name}'s daemon has logged:\n${log}`;
}

/** Runs one mocha process in a bed, and gives `{ code, output }`. `prefix` is a command to run mocha under. */
async function runInBed(bed, files, options, { echo = false, prefix = [] } = {}) {
  const show = (text) => {
    if (echo) process.stdout.write(text);
    return text;
  };
  try {
    for (const prepare of new Set(files.map((file) => suiteOf(file).prepare))) await prepare?.();
  } catch (error) {
    return { code: 1, output: show(`${error.message}\n`) };
  }
  const { code, output } = await run(inside(bed, [...prefix, ...mocha, ...options, ...files]), { echo, capture: true });
  return { code, output: code === 0 ? output : output + show(daemonLog(bed)) };
}

/** Each bed takes the next batch when it is free, and is stopped when none is left. A batch's report is printed whole. */
async function runInParallel(startingBeds, queue, options) {
  const results = [];
  const work = async (starting) => {
    const bed = await starting;
    for (let batch = queue.shift(); batch; batch = queue.shift()) {
      const title = batch.join(" ");
      const start = Date.now();
      const result = await runInBed(bed, batch, options);
      const seconds = Math.round((Date.now() - start) / 1000);
      console.log(`${title} (${seconds} s)\n${result.output.replace(/^\n+|\n+$/g, "")}\n`);
      results.push({ title, ...result });
    }
    stopBed(bed);
  };
  await Promise.all(startingBeds.map(work));
  return results;
}

/** Runs files on beds of one kind, and gives the result of each mocha process. */
async function runOnBeds(kind, files, options, { alone }) {
  const kept = keptBed(kind.name);
  const wanted = Number(process.env.BED_COUNT) || (alone ? 1 : kind.beds(files.length));
  const count = kept ? 1 : Math.min(wanted, files.length);
  const binaries = kept?.binaries ?? (await kind.findBinaries());
  process.env.BED_HELM = (await findHelm()) ?? "";
  process.env.BED_AGE_DIR = await findAge().catch(() => "");
  const beds = Array.from({ length: count }, () => kept ?? kind.start(binaries));
  if (count > 1) return runInParallel(beds, batchesOf(files, kind.batchSize(files.length)), options);

  const bed = await beds[0];
  // Two test runs in a bed that was left running would reset it under each other, so they take turns.
  const prefix = kept ? ["flock", "--no-fork", kept.folder] : [];
  const result = await runInBed(bed, files, options, { echo: true, prefix });
  if (!kept) stopBed(bed);
  return [{ title: `the tests in the ${kind.name}`, ...result }];
}

/** One kind of bed after the other, so that they do not compete for the cores. */
async function runClusterTests(files, options) {
  const results = [];
  for (const kind of [programsBed, quickBed, realNode]) {
    for (const alone of [false, true]) {
      const chosen = files.filter((file) => suiteOf(file).bed === kind.name && Boolean(suiteOf(file).alone) === alone);
      if (chosen.length > 0) results.push(...(await runOnBeds(kind, chosen, options, { alone })));
    }
  }
  return results;
}

async function runUnitTests(files, options, { echo }) {
  if (files.length === 0) return [];
  const result = await run({ command: [...mocha, ...options, ...files] }, { echo, capture: true });
  if (!echo) console.log(result.output);
  return [{ title: "the unit tests", ...result }];
}

/**
 * `--tier=<name>` chooses a tier. Files or folders under test/ run in place of the tier's files, and `--ci` narrows them
 * to those that CI runs. The rest goes to mocha.
 */
function parse(args) {
  const isTier = (arg) => arg.startsWith("--tier=");
  const isPath = (arg) => /^test(\/|$)/.test(relative(".", arg)) && arg.includes("/");
  const tier = args.findLast(isTier)?.replace("--tier=", "") ?? "quick";
  if (!TIERS.includes(tier)) throw new Error(`--tier must be one of: ${TIERS.join(", ")}`);
  const paths = args.filter(isPath);
  const files = paths.length > 0 ? paths.flatMap(testFiles) : filesOfTiers([tier]);
  if (files.length === 0) throw new Error("There are no test files to run.");
  const stray = files.find((file) => !suiteOf(file));
  if (stray) throw new Error(`${stray} is in no tier. Give its folder a row in test/bed/suites.ts.`);
  return {
    tier,
    files: args.includes("--ci") ? files.filter((file) => isOfCi(suiteOf(file))) : files,
    options: args.filter((arg) => !isPath(arg) && !isTier(arg) && arg !== "--ci"),
  };
}

/** Leaves out the suites that cannot run on this machine, and says why. A suite of CI must not be skipped in CI. */
function runnable(files) {
  const suites = new Map(files.map(suiteOf).map((suite) => [suite.path, suite]));
  const skipped = new Set();
  for (const suite of suites.values()) {
    const { path, skipReason } = suite;
    const reason = skipReason?.();
    if (!reason) continue;
    if (isOfCi(suite) && process.env.CI === "true") throw new Error(`${path} cannot run: ${reason}.`);
    console.log(`${path} is skipped: ${reason}.`);
    skipped.add(path);
  }
  return files.filter((file) => !skipped.has(suiteOf(file).path));
}

export async function main(args) {
  const { tier, files: chosen, options } = parse(args);
  const files = runnable(chosen);
  if (files.length === 0) return 0;
  if (tier === "full") process.env.KILL_POINTS = "all";
  if (!process.env.BED_SKIP_BUILD) await build();

  const unit = files.filter((file) => !suiteOf(file).bed);
  // The cluster tests spend much of their time waiting, so the unit tests run beside them.
  const both = await Promise.all([
    runUnitTests(unit, options, { echo: unit.length === files.length }),
    runClusterTests(files, options),
  ]);
  const results = both.flat();
  // A lone mocha process has just printed all of this itself.
  if (results.length > 1) console.log(summary(results));
  return results.some(({ code }) => code !== 0) ? 1 : 0;
}
