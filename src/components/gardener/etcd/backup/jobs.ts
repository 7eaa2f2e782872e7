// The workloads that run without Groundwork: the backup, the verification, the shipper and the defragmentation.
import type { V1Affinity, V1CronJob, V1Job } from "@kubernetes/client-node";
import type { Manifest, ObjectRef } from "../../../../kube/index.ts";
import {
  cronJob,
  deployment,
  HOST,
  job,
  nearTo,
  secretVolume,
  tolerate,
  withWebhookSkipLabels,
  ZONE,
  type Deployment,
  type Secret,
} from "../../../../manifests/index.ts";
import { imageAt } from "../../common/images.ts";
import { componentLabels, componentMetadata, type GardenComponent } from "../../common/names.ts";
import { gardenPod, programCommand } from "../../common/pods.ts";
import { agentPod, ETCD_ENDPOINT, type AgentCall } from "../jobs/agent-pod.ts";
import { agentJob } from "../jobs/agent.ts";
import type { JobContext } from "../jobs/context.ts";
import { ourPriorityClass } from "../jobs/priority.ts";
import { BACKUP, DEFRAG, ETCD_CLIENT, SETTINGS_MARK, SHIPPER, SHIPPER_PORT, VERIFY } from "../names.ts";
import type { Backup } from "../settings.ts";
import { storedBackup } from "./choice.ts";
import { backupCall, writeRules } from "./rules.ts";

export interface Scheduled {
  cronJob: Manifest<V1CronJob>;
  /** The CronJob's Job, for a run that starts it at once. */
  job: Manifest<V1Job>;
  secret: Secret;
}

/** Without a deadline, a Job that hangs would block all later Jobs of its CronJob. */
const DEADLINE_SECONDS = 45 * 60;
/** A command runs a further Job, which must stay until its log is read, even if another has ended meanwhile. */
const KEPT_JOBS = 3;
/** `status` reads the agent's report from the pod's status, and so needs no log. */
const REPORT_FILE = "/dev/termination-log";
/** The API servers compact etcd every five minutes, which is also how long a pod stays on a dead node by default. */
const LEAVES_DEAD_NODE = tolerate("NoExecute", ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"], 30);

/**
 * Only one node at a time can mount a claim, and a verification may overlap with a backup. The first pod also decides
 * the claim's zone, and a restore mounts the claim together with a member's volume.
 */
function claimAffinity(component: GardenComponent): V1Affinity {
  const other = componentLabels(component === "etcd-backup" ? "etcd-verify" : "etcd-backup");
  const rules = [nearTo(other, { preferred: [HOST] }), nearTo(componentLabels("etcd"), { preferred: [ZONE] })];
  const terms = rules.flatMap(({ podAffinity }) => podAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? []);
  return { podAffinity: { preferredDuringSchedulingIgnoredDuringExecution: terms } };
}

function scheduled(
  jobs: JobContext,
  call: AgentCall,
  { ref, component, schedule }: { ref: ObjectRef; component: GardenComponent; schedule: string },
): Scheduled {
  const affinity = call.store.persistentVolumeClaim ? claimAffinity(component) : undefined;
  const { pod, secret } = agentPod(jobs, call, { name: ref.name, component, affinity, reportFile: REPORT_FILE });
  const once = agentJob(componentMetadata(component, ref.name), pod, { activeDeadlineSeconds: DEADLINE_SECONDS });
  return { cronJob: cronJob(once, schedule.trim(), KEPT_JOBS), job: once, secret };
}

export function scheduledBackup(jobs: JobContext, backup: Backup): Scheduled {
  const { schedule } = backup;
  const made = scheduled(jobs, backupCall(jobs, backup), { ref: BACKUP, component: "etcd-backup", schedule });
  const annotations = { [SETTINGS_MARK]: JSON.stringify(storedBackup(backup)) };
  return { ...made, cronJob: { ...made.cronJob, metadata: { ...made.cronJob.metadata, annotations } } };
}

export function scheduledVerification(jobs: JobContext, backup: Backup, schedule: string): Scheduled {
  const call: AgentCall = { task: "verify", store: backup, target: { kind: "latest" } };
  return scheduled(jobs, call, { ref: VERIFY, component: "etcd-verify", schedule });
}

export function defragmentation({ etcd, version }: JobContext): Manifest<V1CronJob> {
  const { url, tlsFolder } = ETCD_ENDPOINT;
  const flags = {
    endpoints: url,
    cacert: `${tlsFolder}/ca.crt`,
    cert: `${tlsFolder}/tls.crt`,
    key: `${tlsFolder}/tls.key`,
    "dial-timeout": "30s",
    "command-timeout": "30m",
  };
  const container = {
    name: "defrag",
    image: imageAt(etcd.image, version),
    command: [...programCommand("etcdctl", flags), "defrag", "--cluster"],
    resources: { requests: { cpu: "50m", memory: "64Mi" } },
    mounts: [{ path: tlsFolder, volume: secretVolume(ETCD_CLIENT) }],
  };
  const priorityClassName = etcd.pods.priorityClassName ?? ourPriorityClass("etcd-defrag");
  const pod = gardenPod(etcd.pods, { priorityClassName, containers: [container] });
  const metadata = componentMetadata("etcd-defrag", DEFRAG.name);
  return cronJob(job(metadata, pod, { activeDeadlineSeconds: DEADLINE_SECONDS }), "30 3 * * *");
}

/**
 * `clientChecksum` is that of etcd's client Secret. A kubelet takes minutes to update a mounted Secret, and a rotation
 * is faster than that, so each of its steps gets a new pod.
 */
export function shipper(
  jobs: JobContext,
  backup: Backup,
  clientChecksum: string,
): { deployment: Deployment; secret: Secret } {
  const rules = writeRules(jobs, backup);
  const call: AgentCall = { task: "ship", store: backup, rules, etcd: ETCD_ENDPOINT, port: SHIPPER_PORT };
  const { tolerations = [] } = jobs.etcd.pods;
  const { pod, secret } = agentPod(jobs, call, {
    name: SHIPPER.name,
    component: "etcd-shipper",
    pod: {
      annotations: {
        "checksum/etcd-client": clientChecksum,
        "cluster-autoscaler.kubernetes.io/safe-to-evict": "true",
      },
      tolerations: [...tolerations, ...LEAVES_DEAD_NODE],
    },
  });
  const workload = deployment({
    metadata: componentMetadata("etcd-shipper", SHIPPER.name),
    matchLabels: componentLabels("etcd-shipper"),
    replicas: 1,
    // Two shippers may write at once. So the old pod goes on until the new one runs.
    strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
    revisionHistoryLimit: 1,
    pod,
  });
  return { deployment: withWebhookSkipLabels(workload), secret };
}
