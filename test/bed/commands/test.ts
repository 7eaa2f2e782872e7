import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { inside, keptBed, quickBed } from "../host/bed.ts";
import { findHelm } from "../host/binaries.ts";
import { summary } from "../host/report.ts";
import { build, run } from "../host/run.ts";

// Mocha's own launcher would start a second Node for these options, and exit 0 if a SIGINT ended that one.
const nodeOptions = JSON.parse(readFileSync(".mocharc.json", "utf8"))["node-option"].map((option) => `--${option}`);
const mocha = [process.execPath, ...nodeOptions, createRequire(import.meta.url).resolve("mocha/lib/cli/cli.js")];
// Mocha writes to a pipe, and cannot tell that a terminal is behind it.
if (process.stdout.hasColors?.()) mocha.push("--color");

/** What `npm run test:long` runs. `npm test` runs every other suite. */
export const LONG_SUITES = ["connections", "day-two", "faults", "landscape", "release", "running", "safety"].map(
  (name) => `test/cluster/${name}`,
);

function quickSuites() {
  const paths = readdirSync("test/cluster").map((name) => `test/cluster/${name}`);
  const suites = paths.filter((path) => statSync(path).isDirectory() || path.endsWith(".test.ts"));
  return ["test/unit", ...suites.filter((path) => !LONG_SUITES.includes(path))];
}

function testFiles(path) {
  if (!statSync(path).isDirectory()) return [relative(".", path)];
  const names = readdirSync(path, { recursive: true }).filter((name) => name.endsWith(".test.ts"));
  return names.sort().map((name) => relative(".", join(path, name)));
}

/** Starting mocha costs as much as a few tests, so files share a process, as far as that leaves each bed this many turns. */
const TURNS = 10;

function batchesOf(files, beds) {
  const size = Math.ceil(files.length / (beds * TURNS));
  const batches = Array.from({ length: Math.ceil(files.length / size) }, (_, n) =>
    files.slice(n * size, (n + 1) * size),
  );
  const bytesOf = (batch) => batch.reduce((sum, file) => sum + statSync(file).size, 0);
  // Larger files tend to take longer, and one that starts last would leave the other beds idle.
  return batches.sort((a, b) => bytesOf(b) - bytesOf(a));
}

/** The daemon logs what no test can see, such as a kubelet that has crashed. */
function daemonLog(bed) {
  const log = readFileSync(join(bed.folder, "daemon.log"), "utf8").split("\n").slice(-40).join("\n");
  return log && `The ${bed.name}'s daemon has logged:\n${log}`;
}

/** Each bed takes the next batch when it is free, and a batch's report is printed whole. */
async function runInParallel(startingBeds, files, options) {
  const queue = batchesOf(files, startingBeds.length);
  const results = [];
  const work = async (starting) => {
    const bed = await starting;
    for (let batch = queue.shift(); batch; batch = queue.shift()) {
      const title = batch.join(" ");
      const start = Date.now();
      const result = await run(inside(bed, [...mocha, ...options, ...batch]), { capture: true });
      if (result.code !== 0) result.output += daemonLog(bed);
      console.log(
        `${title} (${Math.round((Date.now() - start) / 1000)} s)\n${result.output.replace(/^\n+|\n+$/g, "")}\n`,
      );
      results.push({ title, ...result });
    }
  };
  await Promise.all(startingBeds.map(work));
  return results;
}

async function runUnitTests(files, options, { echo }) {
  const result = await run({ command: [...mocha, ...options, ...files] }, { echo, capture: true });
  if (!echo) console.log(result.output);
  return { title: "the unit tests", ...result };
}

/** Gives the result of each mocha process. */
async function runOnBeds(kind, files, options) {
  const kept = keptBed(kind.name);
  const count = kept ? 1 : Math.min(Number(process.env.BED_COUNT) || kind.beds(files.length), files.length);
  const binaries = kept?.binaries ?? (await kind.findBinaries());
  process.env.BED_HELM = (await findHelm()) ?? "";
  const beds = Array.from({ length: count }, () => kept ?? kind.start(binaries));
  if (count > 1) return runInParallel(beds, files, options);
  // Two test runs in a bed that was left running would reset and fill it under each other, so they take turns.
  const inTurn = kept ? ["flock", "--no-fork", kept.folder] : [];
  const result = await run(inside(await beds[0], [...inTurn, ...mocha, ...options, ...files]), { echo: true });
  const log = result.code === 0 ? "" : daemonLog(await beds[0]);
  process.stdout.write(log);
  return [{ title: "the cluster tests", code: result.code, output: result.output + log }];
}

/** Arguments that name files or folders under test/ choose the tests; the others go to mocha. */
export async function main(args, defaults = quickSuites(), kind = quickBed) {
  const isPath = (arg) => /^test(\/|$)/.test(relative(".", arg)) && arg.includes("/");
  const paths = args.filter(isPath);
  const options = args.filter((arg) => !isPath(arg));
  const files = (paths.length > 0 ? paths : defaults.filter((path) => existsSync(path))).flatMap(testFiles);
  if (files.length === 0) throw new Error("There are no test files to run.");
  const needsBed = (file) => kind !== quickBed || /^test\/(cluster|gardener|image|package)\//.test(file);
  const unit = files.filter((file) => !needsBed(file));
  const cluster = files.filter(needsBed);

  if (!process.env.BED_SKIP_BUILD) await build();
  // The cluster tests spend much of their time waiting, so the unit tests run beside them.
  const both = await Promise.all([
    unit.length > 0 ? runUnitTests(unit, options, { echo: cluster.length === 0 }) : [],
    cluster.length > 0 ? runOnBeds(kind, cluster, options) : [],
  ]);
  const results = both.flat();
  // A lone mocha process has just printed all of this itself.
  if (results.length > 1) console.log(summary(results));
  return results.some(({ code }) => code !== 0) ? 1 : 0;
}
