import { existsSync, readdirSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { inside, keptBed, startBed } from "../host/bed.ts";
import { findBinaries, findHelm } from "../host/binaries.ts";
import { build, run } from "../host/run.ts";

const mocha = [process.execPath, createRequire(import.meta.url).resolve("mocha/bin/mocha.js")];

function testFiles(path) {
  if (!statSync(path).isDirectory()) return [relative(".", path)];
  const names = readdirSync(path, { recursive: true }).filter((name) => name.endsWith(".test.ts"));
  return names.sort().map((name) => relative(".", join(path, name)));
}

/** Each bed takes the next file when it is free, and a file's report is printed whole. */
async function runInParallel(startingBeds, files, options) {
  // Larger files tend to take longer, and one that starts last would leave the other beds idle.
  const queue = files.toSorted((a, b) => statSync(b).size - statSync(a).size);
  const results = [];
  const work = async (starting) => {
    const bed = await starting;
    for (let file = queue.shift(); file; file = queue.shift()) {
      const start = Date.now();
      const result = await run(inside(bed, [...mocha, ...options, file]), { capture: true });
      console.log(
        `${file} (${Math.round((Date.now() - start) / 1000)} s)\n${result.output.replace(/^\n+|\n+$/g, "")}\n`,
      );
      results.push({ file, ...result });
    }
  };
  await Promise.all(startingBeds.map(work));

  const count = (word) =>
    results.reduce((sum, { output }) => sum + Number(output.match(new RegExp(`(\\d+) ${word}`))?.[1] ?? 0), 0);
  console.log(`Cluster tests: ${["passing", "pending", "failing"].map((word) => `${count(word)} ${word}`).join(", ")}`);
  const failed = results.filter(({ code }) => code !== 0);
  for (const { file } of failed) console.log(`  failed: ${file}`);
  return failed.length;
}

async function runOnBeds(files, options) {
  const kept = keptBed();
  const count = kept ? 1 : Math.min(Number(process.env.BED_COUNT) || (files.length > 3 ? 2 : 1), files.length);
  const binaries = kept?.binaries ?? (await findBinaries());
  process.env.BED_HELM = (await findHelm()) ?? "";
  if (count > 1)
    return runInParallel(
      Array.from({ length: count }, () => startBed(binaries)),
      files,
      options,
    );
  return (await run(inside(kept ?? (await startBed(binaries)), [...mocha, ...options, ...files]))).code;
}

/** Arguments that name files or folders under test/ choose the tests; the others go to mocha. */
export async function main(args, defaults = ["test/unit", "test/cluster"]) {
  const isPath = (arg) => /^test(\/|$)/.test(relative(".", arg)) && arg.includes("/");
  const paths = args.filter(isPath);
  const options = args.filter((arg) => !isPath(arg));
  const files = (paths.length > 0 ? paths : defaults.filter((path) => existsSync(path))).flatMap(testFiles);
  if (files.length === 0) throw new Error("There are no test files to run.");
  const needsBed = (file) => /^test\/(cluster|gardener|image|package)\//.test(file);
  const [unit, cluster] = [files.filter((file) => !needsBed(file)), files.filter(needsBed)];

  if (!process.env.BED_SKIP_BUILD) await build();
  const unitFailed = unit.length > 0 && (await run({ command: [...mocha, ...options, ...unit] })).code !== 0;
  const clusterFailed = cluster.length > 0 && (await runOnBeds(cluster, options)) !== 0;
  if (unitFailed && cluster.length > 0) console.log("Unit tests failed; their report is further up.");
  return unitFailed || clusterFailed ? 1 : 0;
}
