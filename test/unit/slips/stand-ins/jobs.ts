// Stand-ins for the controllers of Jobs and CronJobs. They run the product's own Jobs, container by container.
import { volumePath } from "./etcd.ts";
import { serial, timestamp } from "./storage.ts";
import { ETCD_TOOLS, Exit, RCLONE } from "./tools.ts";

const SCRATCH = "/scratch";

/** Claims lie on the disk under their own paths. All else that is mounted goes with the pod. */
function mountsOf(site, pod, { volumeMounts = [] }) {
  return volumeMounts.flatMap(({ name, mountPath }) => {
    const { persistentVolumeClaim: claim, downwardAPI } = pod.spec.volumes.find((volume) => volume.name === name);
    if (claim) {
      const live = site.storage.get("PersistentVolumeClaim", pod.metadata.namespace, claim.claimName);
      if (!live) throw new Exit(`the claim ${claim.claimName} does not exist`);
      return { mountPath, path: volumePath(live) };
    }
    for (const { path, fieldRef } of downwardAPI?.items ?? []) {
      site.disk.set(`${SCRATCH}-${name}/${path}`, {
        content: pod.metadata.annotations[fieldRef.fieldPath.split("'")[1]],
      });
    }
    return downwardAPI ? { mountPath, path: `${SCRATCH}-${name}` } : [];
  });
}

function runContainer(site, pod, container) {
  const mounts = mountsOf(site, pod, container);
  const located = (word) => {
    const mount = mounts.find(({ mountPath }) => `${word}/`.startsWith(`${mountPath}/`));
    return mount ? word.replace(mount.mountPath, mount.path) : word;
  };
  const [program, ...words] = container.command.map((word) => word.replaceAll("$(POD_NAME)", pod.metadata.name));
  const flags = (name) =>
    words.filter((word) => word.startsWith(`--${name}=`)).map((word) => located(word.slice(name.length + 3)));
  const [verb, ...args] = words.filter((word) => !word.startsWith("--")).map(located);
  const tool = (program.endsWith("rclone") ? RCLONE : ETCD_TOOLS)[verb];
  if (!tool) throw new Error(`there is no stand-in for ${program} ${verb}`);
  return tool({ site, args, flags, flag: (name) => flags(name)[0] });
}

/** The pod once it has ended. What a container prints is its termination message, and also serves as its log. */
function runPod(site, { namespace, name }, template) {
  const labels = { ...template.metadata?.labels, "job-name": name };
  const metadata = { ...template.metadata, namespace, name: `${name}-${serial().padStart(5, "0").slice(-5)}`, labels };
  const pod = { apiVersion: "v1", kind: "Pod", metadata, spec: template.spec };
  const containerStatuses = [];
  const ended = ({ name }, exitCode, message) =>
    containerStatuses.push({ name, state: { terminated: { exitCode, message } } });
  let phase = "Succeeded";
  for (const container of [...(pod.spec.initContainers ?? []), ...pod.spec.containers]) {
    try {
      ended(container, 0, runContainer(site, pod, container));
    } catch (error) {
      if (!(error instanceof Exit)) throw error;
      ended(container, 1, error.message);
      phase = "Failed";
      break;
    }
  }
  for (const path of site.disk.keys()) if (path.startsWith(SCRATCH)) site.disk.delete(path);
  return { ...pod, status: { phase, containerStatuses } };
}

function noteOnCronJob(storage, namespace, name, status) {
  const live = storage.get("CronJob", namespace, name);
  if (live) storage.setStatus(live, { ...live.status, ...status });
}

export function runJobs(site) {
  const { storage } = site;
  for (const job of storage.list("Job").filter(({ status }) => !status)) {
    const { namespace, name, uid, ownerReferences: [schedule] = [] } = job.metadata;
    const pod = runPod(site, job.metadata, job.spec.template);
    pod.metadata.ownerReferences = [{ apiVersion: "batch/v1", kind: "Job", name, uid, controller: true }];
    storage.put(pod, "job-controller");
    const hasSucceeded = pod.status.phase === "Succeeded";
    storage.setStatus(job, { conditions: [{ type: hasSucceeded ? "Complete" : "Failed", status: "True" }] });
    if (schedule && hasSucceeded) noteOnCronJob(storage, namespace, schedule.name, { lastSuccessfulTime: timestamp() });
  }
}

/** Each CronJob's time has come. Its Job `runs`, or `hangs`, or is `barred` by a quota. */
export function runSchedules(site, fate) {
  for (const { metadata, spec } of fate === "barred" ? [] : site.storage.list("CronJob")) {
    const pod = fate === "runs" ? runPod(site, metadata, spec.jobTemplate.spec.template) : undefined;
    noteOnCronJob(site.storage, metadata.namespace, metadata.name, {
      lastScheduleTime: timestamp(),
      active: fate === "hangs" ? [{ kind: "Job", name: `${metadata.name}-${serial()}` }] : undefined,
      ...(pod?.status.phase === "Succeeded" && { lastSuccessfulTime: timestamp() }),
    });
  }
}
