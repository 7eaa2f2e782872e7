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
  /** True if we lack the permission to read the log. `text` then holds the termination message, if any. */
  denied?: boolean;
}

/** Reads the end of the log of a container's current or previous run. It never throws. */
export async function readLog(
  cluster: Cluster,
  pod: Live<V1Pod>,
  container: string,
  previous: boolean,
): Promise<Output> {
  const query = { container, previous, ...EXTENT };
  const path = objectPath(refOf(pod), "log");
  try {
    const call = { what: "read a log", method: "GET" as const, path, query, headers: { accept: "*/*" } };
    const text = await cluster.call(call, readText);
    const isCut = Buffer.byteLength(text) >= EXTENT.limitBytes;
    return { text: GONE.test(text) ? "" : isCut ? text.slice(0, text.lastIndexOf("\n") + 1) : text };
  } catch (error) {
    return { text: "", denied: hasStatus(error, 403) };
  }
}

function terminationMessage(message = ""): string {
  return Buffer.byteLength(message) >= MESSAGE_BYTES ? message.split("\n").slice(1).join("\n") : message;
}

/** The output of a container's last terminated run, or else of its current run. */
export async function outputOf(cluster: Cluster, pod: Live<V1Pod>, container: string): Promise<Output> {
  const { state, lastState } = statusesOf(pod).find(({ name }) => name === container) ?? {};
  const ended = state?.terminated ?? lastState?.terminated;
  if (!ended) return readLog(cluster, pod, container, false);
  // The kubelet may restart the container at any time. With the reads in this order, a restart between them shows up in
  // the previous log.
  const present = state?.running ? undefined : await readLog(cluster, pod, container, false);
  const previous = await readLog(cluster, pod, container, true);
  const text = [previous.text, present?.text].find((each) => each?.trim());
  return { text: text ?? terminationMessage(ended.message), denied: previous.denied };
}
