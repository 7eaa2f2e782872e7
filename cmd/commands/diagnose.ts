import { access, constants, lstat, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { installationIn, installationOf } from "../../src/landscape/installation.ts";
import { otherLandscapeReason } from "../../src/operation/parts/foundation.ts";
import { firstInput, type Parts } from "../../src/operation/parts/list.ts";
import { statusOfParts } from "../../src/operation/parts/reading.ts";
import type { Link } from "../../src/operation/diagnosis/links.ts";
import { diagnose, type Diagnosis } from "../../src/operation/diagnosis/index.ts";
import type { Installation } from "../../src/operation/diagnosis/reach.ts";
import { partsJson, statusJson } from "../../src/operation/reports/json.ts";
import type { RunOptions } from "../../src/operation/session/session.ts";
import { runOptions, usageError, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { readInput } from "../input.ts";
import { writeArchive } from "../output/archive.ts";
import { colorsFor, escapeControls, table, type Colors } from "../output/text.ts";
import { clustersWithoutImports } from "../without-imports.ts";
import { runLine } from "./history.ts";

/** Shorter than the usual deadline, because a person is waiting for the result. */
const TIMEOUT_MS = 120_000;
const MAX_CELL_WIDTH = 110;

function rowsOf({ name, state, checks }: Link, colors: Colors): Parameters<typeof table>[2] {
  const paints = { ok: colors.green, broken: colors.red, unchecked: colors.dim };
  const cell = (text: Link["state"]) => ({ text, paint: paints[text as keyof typeof paints] ?? colors.yellow });
  const short = (text: string): string =>
    text.length > MAX_CELL_WIDTH ? `${text.slice(0, MAX_CELL_WIDTH - 1)}…` : text;
  const rows = [
    ...checks.map((check) => [cell(check.state), check.subject, short(check.detail.replace(/\s+/g, " "))]),
    ...(state === "unchecked" ? [[cell(state), checks.length > 0 ? "the rest" : "", ""]] : []),
  ];
  return rows.map((row, index) => [index === 0 ? name : "", ...row]);
}

function diagnosisText({ component, links, cause, lastRun }: Diagnosis): string {
  const colors = colorsFor(process.stdout);
  const rows = links.flatMap((link) => rowsOf(link, colors));
  const last = lastRun ? [`The last run that changed something: ${runLine(lastRun, colors)}`] : [];
  const sections = [table(colors, ["LINK", "STATE", "SUBJECT", "DETAIL"], rows), ...last];
  if (!cause) return [...sections, `${colors.bold(component)}: ${colors.green("all checks passed")}.`].join("\n\n");
  const { link, state, subject, detail, log = [], remedy } = cause;
  const title = state === "unknown" ? "The first link that could not be checked" : `The first ${state} link`;
  const lines = [`${subject}: ${detail}`, ...log.map((line) => `| ${line}`), ...(remedy ? [remedy] : [])];
  const verdict = [
    `${colors.bold(title)}: ${colors.red(link)}`,
    ...lines.map((line) => `  ${escapeControls(line, "    ")}`),
  ];
  return [...sections, verdict.join("\n")].join("\n\n");
}

/**
 * Checks the path before the diagnosis runs. An existing file is never overwritten: it may be the imports, or an
 * earlier bundle.
 */
async function checkBundlePath(path: string): Promise<void> {
  if (await lstat(path).catch(() => undefined))
    throw usageError(`--bundle: ${path} exists already. Choose another name.`);
  const folder = await stat(dirname(path)).catch(() => undefined);
  if (!folder?.isDirectory()) throw usageError(`--bundle: the folder of "${path}" does not exist.`);
  await access(dirname(path), constants.W_OK).catch(() => {
    throw usageError(`--bundle: this user may not write to the folder of "${path}".`);
  });
}

function requireInstallation(parts: Parts): Installation {
  const installation = installationOf(parts);
  if (installation) return installation;
  throw usageError(`diagnose is for Gardener. For ${firstInput(parts).format.name}, status says what is wrong.`);
}

/** The status report without the differing values, because someone may have put a secret there by hand. */
async function statusOf(parts: Parts, options: RunOptions): Promise<unknown> {
  const report = partsJson(parts, await statusOfParts(parts, options), statusJson, "trouble");
  return JSON.parse(
    JSON.stringify(report, (key, value: unknown) => (key === "before" || key === "after" ? undefined : value)),
  );
}

export async function diagnoseCommand(context: Context): Promise<number> {
  const { bundle: path, output, timeout = TIMEOUT_MS } = context.flags;
  if (path !== undefined) await checkBundlePath(path);
  const clusters = await clustersWithoutImports(context);
  const parts = clusters ? undefined : (await readInput(context)).parts;
  const installation = parts ? requireInstallation(parts) : installationIn(clusters ?? {});
  const options = { ...runOptions(context), timeoutMs: timeout };

  const bundle =
    path === undefined ? undefined : { reports: { "status.json": parts && (await statusOf(parts, options)) } };
  const mismatch = parts && (await otherLandscapeReason(firstInput(parts), options));
  const { diagnosis, files } = await diagnose(installation, { ...options, bundle, mismatch });
  if (path !== undefined && files) {
    await writeArchive(path, `groundwork-${diagnosis.time.replace(/[-:]|\.\d+/g, "")}`, files);
    context.log.reporter.info(`Saved ${Object.keys(files).length} files in ${path}`);
  }
  context.print(output === "json" ? JSON.stringify(diagnosis, null, 2) : diagnosisText(diagnosis));
  return diagnosis.cause ? EXIT.attention : EXIT.done;
}
