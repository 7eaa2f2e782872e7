import { scopeOf } from "../../src/kube/abort.ts";
import { messageOf } from "../../src/kube/errors.ts";
import { withReleasedNames } from "../../src/operation/clusters.ts";
import type { RunInput } from "../../src/operation/run/session.ts";
import { watch } from "../../src/operation/watch/index.ts";
import { runOptions, usageError, variable, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { exportOptions } from "../exports.ts";
import { awaitInput, inputFiles } from "../input.ts";
import { seconds } from "../output/text.ts";
import { RestingFiles } from "../resting-files.ts";
import { serveHealth, WatchHealth } from "../watch-health.ts";
import { summaryLine } from "./operations.ts";

const REST_VARIABLE = "GROUNDWORK_INPUT_REST_SECONDS";
const DEFAULT_REST_SECONDS = 5;

function restMs(): number {
  const given = Number(variable(REST_VARIABLE) ?? DEFAULT_REST_SECONDS);
  if (given >= 0 && given <= 3600) return given * 1000;
  throw usageError(`${REST_VARIABLE} must be a number of seconds, from 0 to 3600.`);
}

export async function watchCommand(context: Context): Promise<number> {
  const { log, signal } = context;
  const scope = scopeOf(signal);
  try {
    const files = new RestingFiles(inputFiles(context), restMs(), scope.signal);
    const input = await files
      .first(
        () => awaitInput(context),
        () =>
          log.reporter.info(`The input has just been written; waiting until it has rested for ${seconds(restMs())}`),
      )
      .catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)));
    if (input) await keepReconciled(context, input, files);
    return EXIT.done;
  } finally {
    scope.end();
  }
}

async function keepReconciled(context: Context, input: RunInput, files: RestingFiles): Promise<void> {
  const { flags, log, signal, print } = context;
  const options = { ...runOptions(context), signal, ...(await exportOptions(context, input)) };
  const health = new WatchHealth(input.format.name);
  const server = flags.listen === undefined ? undefined : await serveHealth(flags.listen, health, log.reporter);

  const followInput = async (listener: (input: RunInput) => void): Promise<void> => {
    for (;;) {
      const reading = await files.next(() => awaitInput(context)).catch(() => undefined);
      if (!reading) return;
      health.importsValid = reading.status === "fulfilled";
      if (reading.status === "fulfilled") listener(reading.value);
      else
        log.error(`The changed imports are not used; the last valid ones stay in force.\n${messageOf(reading.reason)}`);
    }
  };
  try {
    await watch(input, {
      ...options,
      onInput: (listener) => void followInput(listener),
      credentials: (credentials) => (health.credentials = credentials),
      reconciled: ({ changes, pending }, { format }) => {
        const component = format.name;
        health.succeeded(changes, pending);
        const written = withReleasedNames(format, changes).filter(({ outcome }) => outcome !== "unchanged");
        const text = [
          `Reconciled ${component}: ${summaryLine(changes)}.`,
          ...pending.map((step) => `Pending: ${step}`),
        ];
        print(
          flags.output === "json"
            ? JSON.stringify({ result: "reconciled", component, changes: written, pending })
            : text.join("\n"),
        );
      },
      failed: (error, retryInMs) => {
        health.failed();
        log.settle(false);
        log.error(`${messageOf(error)}\nTrying again in ${seconds(retryInMs)}, or when something changes.`);
      },
    });
  } finally {
    server?.close().closeAllConnections();
  }
}
