import { constants } from "node:fs";
import { access, open, stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "./errors.ts";
import { NO_FILE, type Sink } from "./sink.ts";

const RETRY_MS = 20;

/** A named pipe, a terminal or /dev/null. No call may block: Node cannot exit while one of its threads waits. */
export async function deviceSink(path: string): Promise<Sink> {
  if ((await stat(path)).isSocket()) throw new Error("it is a socket; name a file");
  await access(path, constants.W_OK);
  return { notKept: NO_FILE, write: (text, signal) => writeDevice(path, text, signal) };
}

async function writeDevice(path: string, text: string, signal: AbortSignal): Promise<void> {
  // ENXIO means that the pipe has no reader yet, and EAGAIN that the pipe is full.
  const device = await retrying("ENXIO", signal, () => open(path, constants.O_WRONLY | constants.O_NONBLOCK));
  try {
    let rest = Buffer.from(text);
    while (rest.length > 0) {
      const { bytesWritten } = await retrying("EAGAIN", signal, () => device.write(rest));
      rest = rest.subarray(bytesWritten);
    }
  } finally {
    await device.close();
  }
}

async function retrying<T>(code: string, signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (codeOf(error) !== code) throw error;
    }
    await sleep(RETRY_MS, undefined, { signal });
  }
}
