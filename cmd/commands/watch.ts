import { unwatchFile, watchFile } from "node:fs";
import { readFile } from "node:fs/promises";
import { messageOf } from "../../src/kube/errors.ts";
import type { RunInput } from "../../src/operation/session.ts";
import { watch } from "../../src/operation/watch.ts";
import { inputPaths, readInput, runOptions, variable, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { seconds } from "../output/text.ts";
import { serveHealth, WatchHealth } from "../watch-health.ts";
import { exportsWriter, summaryLine } from "./operations.ts";

/** By polling: a mounted Secret changes by a swap of links, which inotify on the file would miss. */
const POLL_MS = 250;

async function contentOf(paths: readonly string[]): Promise<string> {
  return (await Promise.all(paths.map((path) => readFile(path, "base64").catch(() => "")))).join();
}

export async function watchCommand(context: Context): Promise<number> {
  const { flags, log, signal, print } = context;
  const paths = [...Object.values(inputPaths(context)), variable("TARGET_PATH")].filter((path) => path !== undefined);
  let content = await contentOf(paths);
  const input = await readInput(context);
  const options = { ...runOptions(context), signal, publish: await exportsWriter(context) };
  const health = new WatchHealth(input.format.name);
  const server = flags.listen === undefined ? undefined : await serveHealth(flags.listen, health, log.reporter);

  const reload = async (listener: (input: RunInput) => void): Promise<void> => {
    const now = await contentOf(paths);
    if (now === content) return;
    content = now;
    try {
      listener(await readInput(context));
      health.importsValid = true;
    } catch (error) {
      health.importsValid = false;
      log.error(`The changed imports are not used; the last valid ones stay in force.\n${messageOf(error)}`);
    }
  };
  try {
    await watch(input, {
      ...options,
      onInput: (listener) => {
        let reloading = reload(listener);
        for (const path of paths)
          watchFile(path, { interval: POLL_MS }, () => void (reloading = reloading.then(() => reload(listener))));
      },
      credentials: (credentials) => (health.credentials = credentials),
      reconciled: ({ changes, pending }, { format: { name: component } }) => {
        health.succeeded(changes, pending);
        const written = changes.filter(({ outcome }) => outcome !== "unchanged");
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
    return EXIT.done;
  } finally {
    for (const path of paths) unwatchFile(path);
    server?.close().closeAllConnections();
  }
}
