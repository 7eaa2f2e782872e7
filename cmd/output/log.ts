import { createLogger, format, transports } from "winston";
import { loggingReporter, type Reporter } from "../../src/operation/reporter.ts";
import type { Flags } from "../flags.ts";
import { inert, isTerminal } from "./text.ts";

/** All that goes to stderr. */
export interface Log {
  reporter: Reporter;
  error(text: string): void;
  /** Ends the step under way, so that a result can be printed below it. */
  settle(well: boolean): void;
  close(): Promise<void>;
}

function lineLog({ logLevel = "info", logFormat }: Flags): Log {
  const text = format.printf(
    ({ timestamp, level, message }) => `${String(timestamp)} ${level.padEnd(5)} ${inert(String(message))}`,
  );
  const logger = createLogger({
    level: logLevel,
    format: format.combine(format.timestamp(), logFormat === "json" ? format.json() : text),
    transports: [new transports.Stream({ stream: process.stderr })],
  });
  return {
    reporter: loggingReporter(logger),
    error: (message) => void logger.error(message),
    settle: () => {},
    close: () => new Promise((resolve) => void logger.once("finish", resolve).end()),
  };
}

/** Live progress on a terminal, unless a log level or format was asked for; plain lines everywhere else. */
export async function openLog(flags: Flags): Promise<Log> {
  if (!isTerminal(process.stderr) || flags.logFormat || flags.logLevel) return lineLog(flags);
  return (await import("./terminal-log.ts")).terminalLog(process.stderr);
}
