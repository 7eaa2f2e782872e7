// The agent as one text. The builds put that text in place of this file, so they do not hold esbuild.
import { buildSync } from "esbuild";

let script: string | undefined;

/**
 * The whole agent, as an ES module that needs only Node: run it as a file whose name ends in `.mjs`. The same source
 * always gives the same text, since a new text restarts the shipper.
 */
export function agentScript(): string {
  script ??= bundle();
  return script;
}

function bundle(): string {
  const { outputFiles } = buildSync({
    absWorkingDir: import.meta.dirname,
    entryPoints: ["main.ts"],
    bundle: true,
    platform: "node",
    target: "node20",
    format: "esm",
    // Drops comments, which name the paths of the build. Functions keep their names, for stack traces.
    minifyWhitespace: true,
    lineLimit: 160,
    write: false,
    logLevel: "warning",
  });
  return outputFiles.map(({ text }) => text).join("");
}
