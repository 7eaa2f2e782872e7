import { scopeOf } from "../../src/kube/abort.ts";
import { messageOf } from "../../src/kube/errors.ts";
import type { Parts, Part } from "../../src/operation/parts/list.ts";
import { watchParts } from "../../src/operation/parts/watching.ts";
import { runOptions, usageError, variable, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { exportOptions } from "../exports.ts";
import { readInput, inputFiles, type Input } from "../input.ts";
import { seconds } from "../output/text.ts";
import { SettledFileReader } from "../settled-file-reader.ts";
import { serveHealth, WatchHealth } from "../watch-health.ts";
import { summaryLine } from "./operations.ts";

const SETTLE_VARIABLE = "GROUNDWORK_INPUT_REST_SECONDS";
const DEFAULT_SETTLE_SECONDS = 5;

function settleMs(): number {
  const given = Number(variable(SETTLE_VARIABLE) ?? DEFAULT_SETTLE_SECONDS);
  if (given >= 0 && given <= 3600) return given * 1000;
  throw usageError(`${SETTLE_VARIABLE} must be a number of seconds, from 0 to 3600.`);
}

export async function watchCommand(context: Context): Promise<number> {
  const { log, signal } = context;
  const scope = scopeOf(signal);
  try {
    const files = new SettledFileReader(inputFiles(context), settleMs(), scope.signal);
    const input = await files
      .first(
        (onRead) => readInput(context, { onRead }),
        () =>
          log.reporter.info(
            `The input files were just written; waiting until they have not changed for ${seconds(settleMs())}`,
          ),
      )
      .catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)));
    if (input) await keepReconciled(context, input, files);
    return EXIT.done;
  } finally {
    scope.end();
  }
}

async function keepReconciled(context: Context, first: Input, files: SettledFileReader): Promise<void> {
  const { flags, log, signal, print } = context;
  const options = { ...runOptions(context), signal, ...(await exportOptions(context, first.parts, first.files)) };
  const health = new WatchHealth(first.parts);
  const server = flags.listen === undefined ? undefined : await serveHealth(flags.listen, health, log.reporter);
  const nameOf = ({ name }: Part): string | undefined => (health.isLandscape ? name : undefined);

  const followInput = async (listener: (parts: Parts) => void): Promise<void> => {
    for (;;) {
      const reading = await files.next((onRead) => readInput(context, { onRead })).catch(() => undefined);
      if (!reading) return;
      health.importsValid = reading.status === "fulfilled";
      if (reading.status === "rejected") {
        log.error(
          `The changed imports are not used; watch continues with the last valid imports.\n${messageOf(reading.reason)}`,
        );
        continue;
      }
      health.expect(reading.value.parts);
      listener(reading.value.parts);
    }
  };
  try {
    await watchParts(first.parts, {
      ...options,
      onInput: (listener) => void followInput(listener),
      credentials: (part, credentials) => (health.of(part).credentials = credentials),
      checks: (part, checks) => (health.of(part).checks = checks),
      reconciled: (part, { changes, pending }) => {
        const { format } = part.input;
        health.of(part).succeeded(changes, pending);
        const written = changes.filter(({ outcome }) => outcome !== "unchanged");
        const json = { result: "reconciled", component: format.name, part: nameOf(part), changes: written, pending };
        const text = [
          `Reconciled ${nameOf(part) ?? format.name}: ${summaryLine(changes)}.`,
          ...pending.map((step) => `Pending: ${step}`),
        ];
        print(flags.output === "json" ? JSON.stringify(json) : text.join("\n"));
      },
      failed: (part, error, retryInMs) => {
        health.of(part).failed();
        log.settle(false);
        const message = [nameOf(part), messageOf(error)].filter(Boolean).join(": ");
        log.error(`${message}\nTrying again in ${seconds(retryInMs)}, or when something changes.`);
      },
    });
  } finally {
    server?.close().closeAllConnections();
  }
}
