import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { EtcdEndpoint } from "./protocol.ts";

const ATTEMPT_MS = 2_000;
const PAUSE_MS = 500;

async function accepts({ hostname, port }: URL): Promise<boolean> {
  const socket = connect(Number(port), hostname);
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(ATTEMPT_MS) });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/**
 * A network plugin needs a moment to learn that etcd's NetworkPolicy admits a new pod. This waits for that, and leaves
 * it to the next call to say why etcd cannot be reached.
 */
export async function waitUntilAdmitted({ url, admissionMs = 0 }: EtcdEndpoint): Promise<void> {
  const deadline = performance.now() + admissionMs;
  while (performance.now() < deadline && !(await accepts(new URL(url)))) await sleep(PAUSE_MS);
}
