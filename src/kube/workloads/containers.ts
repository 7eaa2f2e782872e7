import type { V1ContainerStateTerminated, V1ContainerStatus } from "@kubernetes/client-node";
import { latest, timeOf, wordsOf, type KubeEvent } from "./events.ts";
import type { Trouble } from "./trouble.ts";

const CANNOT_PULL = /ImagePull|ErrImage|InvalidImageName/;
const CANNOT_START = /CreateContainer|RunContainerError/;
/** Probe failures that point to a wrong probe. A program that is only starting gives no response, or a 5xx. */
const WRONG_PROBE = /statuscode: 40[045]|HTTP response to HTTPS client|executable file not found/;
/** The exit codes of SIGKILL and SIGTERM. */
const SIGNALLED = [137, 143];

function msOf(time: Date | string | undefined): number {
  return new Date(time ?? 0).getTime();
}

function pullTrouble({ state }: V1ContainerStatus, events: KubeEvent[]): Trouble {
  // The ImagePullBackOff message may lack the registry's response, so the event is preferred.
  const failure = latest(events, /^Failed: Failed to pull/);
  const reason = wordsOf({
    reason: state?.waiting?.reason,
    message: failure?.message ?? state?.waiting?.message,
  });
  // The status still shows the last failure while the next pull is running.
  const retrying = failure !== undefined && timeOf(latest(events, /^Pulling:/)) > timeOf(failure);
  return { kind: "image", outlook: "stuck", reason, retrying };
}

/**
 * The probe failure for which the kubelet killed the container, if it did. A failed probe alone proves nothing, because
 * a crash makes probes fail too.
 */
function killingProbe(ended: V1ContainerStateTerminated, events: KubeEvent[]): KubeEvent | undefined {
  const killing = latest(events, /^Killing: .* failed (liveness|startup) probe/);
  // The event for the last kill may arrive late, or be dropped as a duplicate.
  const bySignal = SIGNALLED.includes(ended.exitCode) && ended.reason !== "OOMKilled";
  if (!bySignal && timeOf(killing) <= msOf(ended.startedAt)) return undefined;
  return latest(events, /^Unhealthy: (Liveness|Startup) probe failed/);
}

function crashTrouble(status: V1ContainerStatus, ended: V1ContainerStateTerminated, events: KubeEvent[]): Trouble {
  const { restartCount = 0, state } = status;
  const retrying = state?.running !== undefined;
  const started = msOf(ended.startedAt);
  const crashes = { count: restartCount + (retrying ? 0 : 1), ranMs: started && msOf(ended.finishedAt) - started };
  const common = { outlook: "stuck" as const, retrying, crashes };
  // With these reasons, the message comes from the container runtime. Otherwise it is the program's own output.
  if (ended.reason === "StartError" || ended.reason === "ContainerCannotRun")
    return { ...common, kind: "start", reason: wordsOf(ended) };

  const restarts = `${restartCount} restart${restartCount === 1 ? "" : "s"}`;
  const probe = killingProbe(ended, events);
  if (probe) return { ...common, kind: "probe", reason: `stopped by the kubelet, ${restarts}: ${probe.message}` };
  const exit = `exit code ${ended.exitCode}${ended.reason ? ` (${ended.reason})` : ""}`;
  return { ...common, kind: "crash", reason: `${state?.waiting?.reason ?? "crashed"}: ${exit}, ${restarts}` };
}

function unreadyTrouble({ state }: V1ContainerStatus, events: KubeEvent[]): Trouble {
  const since = events.filter((event) => timeOf(event) >= msOf(state?.running?.startedAt));
  const probe = latest(since, /^Unhealthy: (Readiness|Startup)/)?.message;
  if (probe && WRONG_PROBE.test(probe)) return { kind: "probe", outlook: "stuck", reason: probe };
  return { kind: "unready", outlook: "slow", reason: probe ?? "running, but not ready" };
}

/** Why a container is not ready, from its status and its pod's events. */
export function containerTrouble(status: V1ContainerStatus, podEvents: KubeEvent[]): Trouble | undefined {
  const { name, ready, state: { waiting, running, terminated } = {}, lastState } = status;
  if (ready) return undefined;
  const events = podEvents.filter(({ involvedObject }) => involvedObject.fieldPath?.endsWith(`{${name}}`));
  if (CANNOT_PULL.test(waiting?.reason ?? "")) return pullTrouble(status, events);
  if (CANNOT_START.test(waiting?.reason ?? "")) return { kind: "start", outlook: "stuck", reason: wordsOf(waiting) };
  // A container that has completed successfully is not ready either, but that is not a problem.
  if (terminated?.exitCode === 0 && !status.restartCount) return undefined;
  const ended = terminated ?? lastState?.terminated;
  if (ended) return crashTrouble(status, ended, events);
  if (running) return unreadyTrouble(status, events);
  const pulling = latest(events, /^Pulling:/);
  return pulling && { kind: "image", outlook: "slow", reason: wordsOf(pulling) };
}
