import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { dump, load } from "js-yaml";
import { gardenerDescriptor } from "../bed/gardener/index.ts";
import { entryPoint, temporaryFolder } from "../bed/groundwork.ts";

export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Measures a whole process, from its start to its exit. Throws if the exit code is not `code`. */
export async function timed(program, args, env = {}, code = 0) {
  const started = performance.now();
  const { stdout } = await promisify(execFile)(program, args, { env, maxBuffer: 2 ** 28 }).catch((error) =>
    error.code === code ? error : Promise.reject(error),
  );
  return { seconds: (performance.now() - started) / 1000, stdout, ended: performance.now() };
}

/** Writes the input once, and gives a function that runs a command on it: `{ seconds, megabytes, stdout }`. */
export function groundworkOn(imports, { descriptor = gardenerDescriptor(), code, nodeOptions = [] } = {}) {
  const folder = temporaryFolder();
  const path = (name) => join(folder, name);
  writeFileSync(path("imports.yaml"), dump(imports, { noRefs: true }));
  writeFileSync(path("descriptor.yaml"), dump(descriptor));
  const env = {
    IMPORTS_PATH: path("imports.yaml"),
    COMPONENT_DESCRIPTOR_PATH: path("descriptor.yaml"),
    EXPORTS_PATH: path("exports.yaml"),
    PEAK_MEMORY_FILE: path("peak"),
  };
  return async (...args) => {
    const preload = ["--require", join(import.meta.dirname, "peak-memory.cjs")];
    const result = await timed(process.execPath, [...nodeOptions, ...preload, entryPoint, ...args], env, code);
    const exports = () => load(readFileSync(env.EXPORTS_PATH, "utf8"));
    return { ...result, exports, megabytes: (Number(readFileSync(path("peak"), "utf8")) * 1024) / 1e6 };
  };
}

export const secondsOf = (runs) => median(runs.map(({ seconds }) => seconds));
