// Stand-ins for the controllers of Jobs and CronJobs. A Job ends as soon as its pod can start.
import { canStart, runAgent } from "./agent/index.ts";
import { setTime } from "./clock.ts";
import { letGardensWrite } from "./shipper.ts";
import { serial, timestamp } from "./storage.ts";

const BY = "job-controller";
const AGENT = "agent";
const TASK_MS = 1_000;

const ownerReference = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  apiVersion,
  kind,
  name,
  uid,
  controller: true,
});
const statusOf = (phase, state) => ({ phase, containerStatuses: [{ name: AGENT, state }] });

function podFor(job) {
  const { namespace, name } = job.metadata;
  const { metadata, spec } = job.spec.template;
  const labels = { ...metadata.labels, "job-name": name };
  const own = { ...metadata, namespace, name: `${name}-pod`, labels, ownerReferences: [ownerReference(job)] };
  const status = statusOf("Pending", { waiting: { reason: "ContainerCreating" } });
  return { apiVersion: "v1", kind: "Pod", metadata: own, spec: { ...spec, nodeName: "node" }, status };
}

function noteOnCronJob(storage, { namespace, name }, status) {
  const live = storage.get("CronJob", namespace, name);
  if (live) storage.setStatus(live, { ...live.status, ...status });
}

/** The agent's report is its termination message, and also serves as its log. */
function finish(site, job, pod) {
  const { storage } = site;
  letGardensWrite(site);
  setTime(Date.now() + TASK_MS);
  // The only other Job pulls images.
  const report = pod.spec.containers[0].name === AGENT ? runAgent(site, pod) : { result: {} };
  const hasSucceeded = "result" in report;
  const terminated = { exitCode: hasSucceeded ? 0 : 1, message: JSON.stringify(report), finishedAt: timestamp() };
  storage.setStatus(pod, statusOf(hasSucceeded ? "Succeeded" : "Failed", { terminated }));
  storage.setStatus(job, { conditions: [{ type: hasSucceeded ? "Complete" : "Failed", status: "True" }] });
  const [schedule] = job.metadata.ownerReferences ?? [];
  if (schedule && hasSucceeded) {
    noteOnCronJob(storage, { ...job.metadata, name: schedule.name }, { lastSuccessfulTime: timestamp() });
  }
}

export function runJobs(site) {
  const { storage } = site;
  for (const job of storage.list("Job").filter(({ status }) => !status)) {
    const pod = storage.get("Pod", job.metadata.namespace, `${job.metadata.name}-pod`) ?? storage.put(podFor(job), BY);
    if (canStart(site, pod)) finish(site, job, pod);
  }
}

/** Every Job's time is up, and each CronJob's time has come. Its Job `runs`, or `hangs`, or is `barred` by a quota. */
export function runSchedules(site, fate) {
  const { storage } = site;
  const isOver = ({ spec }) => fate === "runs" || spec.ttlSecondsAfterFinished !== undefined;
  for (const job of storage.list("Job").filter(isOver)) storage.delete(job, BY);
  for (const cronJob of fate === "barred" ? [] : storage.list("CronJob")) {
    const { metadata, spec } = cronJob.spec.jobTemplate;
    if (spec.template.spec.containers[0].name !== AGENT) continue;
    const { namespace } = cronJob.metadata;
    const name = `${cronJob.metadata.name}-${serial()}`;
    const own = { ...metadata, namespace, name, ownerReferences: [ownerReference(cronJob)] };
    noteOnCronJob(storage, cronJob.metadata, {
      lastScheduleTime: timestamp(),
      active: fate === "hangs" ? [{ kind: "Job", name }] : undefined,
    });
    if (fate === "runs") storage.put({ apiVersion: "batch/v1", kind: "Job", metadata: own, spec }, BY);
    runJobs(site);
  }
}
