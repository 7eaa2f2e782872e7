// Prints the table of docs/performance.md. It is a benchmark, not a test: a missed target does not fail it.
import { availableParallelism, cpus } from "node:os";
import { runtime } from "../bed/index.ts";
import { timed } from "./measure.ts";
import { printRows } from "./rows.ts";
import { latency, peers } from "./peers.ts";
import { readiness, repairs } from "./reaction.ts";
import { crowded, domains, rotation } from "./scale.ts";
import { seeds } from "./seeds.ts";

// The benchmark with many other objects comes last, because deleting them keeps the API server busy.
const benchmarks = { peers, latency, readiness, domains, rotation, repairs, seeds, crowded };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
if (!chosen.every((name) => Object.hasOwn(benchmarks, name))) {
  console.error(`Usage: npm run bench [-- ${Object.keys(benchmarks).join(" ")}]`);
  process.exit(2);
}

const helm = (await timed(process.env.BED_HELM, ["version", "--template={{.Version}}"])).stdout;
const kubectl = /v[\d.]+/.exec((await timed(process.env.BED_KUBECTL, ["version", "--client"])).stdout);
const { gitVersion } = await runtime.request("GET", "/version");
console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}; Node ${process.version}, Kubernetes ${gitVersion}, Helm ${helm}, kubectl ${kubectl}\n`,
);
for (const name of chosen) printRows(await benchmarks[name](), { header: name === chosen[0] });
process.exit(0);
