// What cluster tests import.
import { Cluster, describeClusters } from "./cluster.ts";
import { control } from "./control.ts";
import { killRuns } from "./groundwork.ts";

export { Client } from "./client.ts";
export { eventually, passes } from "./eventually.ts";
export { groundwork, startGroundwork, succeed, temporaryFolder, timeOutAt } from "./groundwork.ts";
export { kubeconfigText, targetFor } from "./kubeconfig.ts";
export { sharedPath } from "./shared.ts";

if (!process.env.BED_DIR) throw new Error("Cluster tests need the test bed. Run them with: npm test -- <file>");
const bed = describeClusters(process.env.BED_DIR);

export const runtime = new Cluster("runtime", bed.runtime);
export const garden = new Cluster("garden", bed.garden);
/** The second cluster again, under the name that the other components have for it. */
export const hosted = garden;

/** The `gardenerAPIServer.componentConfiguration.etcd` block for Gardener's etcd. */
export const etcd = bed.etcd;

/**
 * Puts both clusters, Gardener's data and every setting of the bed back as they were at the start. It writes to etcd
 * directly, so no finalizer or webhook can get in the way.
 */
export async function reset() {
  await killRuns();
  await control("reset");
}

/** Marks both audit logs, and gives a function that lists Groundwork's writes since then, oldest first. */
export async function recordWrites() {
  const clusters = [runtime, garden].filter(({ hasStarted }) => hasStarted);
  const marks = await Promise.all(clusters.map((cluster) => cluster.mark()));
  return async () => {
    const writes = await Promise.all(
      clusters.map(async (cluster, index) =>
        (await cluster.writes(marks[index])).map((write) => ({ ...write, cluster })),
      ),
    );
    return writes.flat().sort((a, b) => a.time.localeCompare(b.time));
  };
}

/** The Event that a run leaves if it has written anything else. */
export const isRunEvent = ({ resource, name }) => resource === "events" && /^groundwork-.+\.[0-9a-f]+$/.test(name);

const describeWrite = ({ verb, resource, name }) => `${verb} ${resource}/${name}`;

/**
 * The writes as `verb resource/name`, without those to the Lease, which every run takes, and without the run's Event.
 */
export function beyondLease(writes) {
  const beyond = writes.filter(({ resource }) => resource !== "leases");
  const work = beyond.filter((write) => !isRunEvent(write));
  // A run that wrote nothing else must not write an Event either, so a lone Event is listed.
  return (work.length > 0 ? work : beyond).map(describeWrite);
}

/** What Groundwork writes to both clusters during `work`, as `beyondLease` lists it. */
export async function writesDuring(work) {
  const writes = await recordWrites();
  await work();
  return beyondLease(await writes());
}

export const pods = {
  /**
   * Changes the pods whose name starts with `prefix` and that are created from now on; with `{ existing: true }`, also
   * those already there. The first four behaviours also work as part of an image's name or tag.
   * - `crash`: in CrashLoopBackOff, with `options.log` as its log
   * - `unpullable`: in ImagePullBackOff
   * - `unschedulable`: stays pending, with `options.message`
   * - `unready`: runs, but is not ready
   * - `lingering`: stays terminating once deleted
   * - `unhurried`: takes its `minReadySeconds` in real time
   */
  set: (prefix, behaviour, options = {}) => control("setPods", { prefix, behaviour, ...options }),
  /** Drops the rules for one prefix, or all of them. */
  release: (prefix) => control("releasePods", prefix),
};
