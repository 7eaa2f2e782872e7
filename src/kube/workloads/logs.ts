import type { V1Pod } from "@kubernetes/client-node";
import type { Cluster } from "../cluster.ts";
import { readText } from "../connection/request.ts";
import { hasStatus } from "../errors.ts";
import { refOf, type Live } from "../objects.ts";
import { objectPath } from "../paths.ts";
import { statusesOf } from "./pending-pod.ts";

/** Enough to reach past a Go program's stack traces or its usage text. */
const EXTENT = { tailLines: 1000, limitBytes: 2_000_000 };
/** The kubelet's answer, with status 200, when the container has just been removed. */
const GONE = /^(unable to retrieve container logs|failed to try resolving symlinks)/;
/** A kubelet keeps this much of a log's end as the termination message. */
const MESSAGE_BYTES = 2048;

export interface Output {
  /** Whole lines only, since half a secret would not be masked. */
  text: string;
  /** The log may not be read, and this is at most the termination message. */
  denied?: boolean;
}

/** What a container printed in its last attempt that has ended, or else in its present one. */
export async function outputOf(cluster: Cluster, pod: Live<V1Pod>, container: string): Promise<Output> {
  const { state, lastState } = statusesOf(pod).find(({ name }) => name === container) ?? {};
  const ended = state?.terminated ?? lastState?.terminated;
  const call = { what: "read a log", method: "GET" as const, path: objectPath(refOf(pod), "log") };
  let denied = false;
  // The kubelet may have moved on since this status. Where there is a previous attempt, it has ended for sure.
  const attempts = ended ? [true, ...(state?.running ? [] : [false])] : [false];
  for (const previous of attempts) {
    try {
      const query = { container, previous, ...EXTENT };
      const text = await cluster.call({ ...call, query, headers: { accept: "*/*" } }, readText);
      const isCut = Buffer.byteLength(text) >= EXTENT.limitBytes;
      if (text.trim() && !GONE.test(text)) return { text: isCut ? text.slice(0, text.lastIndexOf("\n") + 1) : text };
    } catch (error) {
      denied = hasStatus(error, 403);
      if (denied) break;
    }
  }
  const { message = "" } = ended ?? {};
  const isCut = Buffer.byteLength(message) >= MESSAGE_BYTES;
  return { text: isCut ? message.split("\n").slice(1).join("\n") : message, denied };
}
