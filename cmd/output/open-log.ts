import { Writable } from "node:stream";
import { createLogger, format, transports } from "winston";
import { loggingReporter } from "../../src/operation/model/reporter.ts";
import type { Flags } from "../flags.ts";
import type { Log } from "./log.ts";
import { escapeControls, isTerminal } from "./text.ts";

const BATCH_MS = 20;

/** Collects lines that are logged close together into one write. */
function batched(target: NodeJS.WriteStream): Writable & { flush(): void } {
  let lines = "";
  const flush = (): void => {
    if (lines) target.write(lines);
    lines = "";
  };
  const write = (line: string, _encoding: unknown, done: () => void): void => {
    if (!lines) setTimeout(flush, BATCH_MS);
    lines += line;
    done();
  };
  return Object.assign(new Writable({ decodeStrings: false, write }), { flush });
}

function lineLog({ logLevel = "info", logFormat }: Flags): Log {
  const text = format.printf(
    ({ timestamp, level, message }) => `${String(timestamp)} ${level.padEnd(5)} ${escapeControls(String(message))}`,
  );
  const stream = batched(process.stderr);
  const logger = createLogger({
    level: logLevel,
    format: format.combine(format.timestamp(), logFormat === "json" ? format.json() : text),
    transports: [new transports.Stream({ stream })],
  });
  return {
    reporter: { ...loggingReporter(logger), ...(logLevel === "debug" && { debug: (text) => void logger.debug(text) }) },
    error: (message) => void logger.error(message),
    settle: stream.flush,
    close: () => new Promise((resolve) => void logger.once("finish", resolve).end()).then(stream.flush),
  };
}

/** Live progress on a terminal, unless a log level or format was asked for; plain lines everywhere else. */
export async function openLog(flags: Flags): Promise<Log> {
  if (!isTerminal(process.stderr) || flags.logFormat || flags.logLevel) return lineLog(flags);
  return (await import("./terminal-log.ts")).terminalLog(process.stderr);
}
