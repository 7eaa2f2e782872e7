// Runs the command of a built package: the current build, or a release that is being frozen.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { temporaryFolder } from "../bed/groundwork.ts";

export const manifestOf = (root) => JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
export const programOf = (root) => join(root, manifestOf(root).bin.groundwork);

/** `start(args, { imports, descriptor, env })` gives `{ child, output, done }`; `run` waits for `done`. */
export function commandOf(root, commonEnv = {}, program = programOf(root)) {
  function start(args, { imports = {}, descriptor = {}, env } = {}) {
    const cwd = temporaryFolder();
    const files = { IMPORTS_PATH: "in.yaml", COMPONENT_DESCRIPTOR_PATH: "descriptor.yaml", EXPORTS_PATH: "out.yaml" };
    const [importsPath, descriptorPath, exportsPath] = Object.values(files).map((name) => join(cwd, name));
    writeFileSync(importsPath, JSON.stringify(imports));
    writeFileSync(descriptorPath, typeof descriptor === "string" ? descriptor : JSON.stringify(descriptor));
    const child = spawn(process.execPath, [program, ...args], {
      cwd,
      env: { HOME: cwd, ...files, ...commonEnv, ...env },
    });
    const output = { stdout: "", stderr: "" };
    for (const name of Object.keys(output))
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    const done = once(child, "close").then(([code]) => {
      const exportsText = existsSync(exportsPath) ? readFileSync(exportsPath, "utf8") : undefined;
      return { code, ...output, exportsText, exports: exportsText && load(exportsText) };
    });
    return { child, output, done };
  }
  return { start, run: (args, input) => start(args, input).done };
}
