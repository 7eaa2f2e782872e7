// What comes after Gardener's own waves.
import type { V1Service } from "@kubernetes/client-node";
import { keyFingerprint, stepAt, withProgress, type Phase, type Steps } from "../../../../credentials/index.ts";
import { digestOf } from "../../../../kube/index.ts";
import { binding, secret, userSubject, when } from "../../../../manifests/index.ts";
import {
  inRuntime,
  inVirtualGarden,
  rewriteTask,
  type LiveObjects,
  type Task,
  type Wave,
} from "../../../../operation/index.ts";
import { fingerprint } from "../../../../pki/index.ts";
import { jobContextOf } from "../backup/context.ts";
import { adminKubeconfig } from "../exports.ts";
import { ADMINISTRATOR, API_SERVER, metadataOf, PROVEN_MARK, refIn } from "../names.ts";
import { backupJob, cronJobs } from "../objects/backup.ts";
import type { KubernetesMaterial } from "../objects/material.ts";
import { recordRestoresTask } from "../restore/record.ts";
import type { GardenState } from "../state.ts";
import { backupTask } from "../tasks/jobs.ts";
import { renewSeedsTask, type Renewal } from "../tasks/renew-seeds.ts";
import { withdrawTask } from "../tasks/withdraw.ts";
import type { GardenContext } from "./context.ts";
import type { GardenDecision, KubernetesDecision } from "./index.ts";
import type { GardenStep } from "./step.ts";

/** Gardener's admission controller lets only this account rewrite the Secrets that it guards. */
const REWRITER = { user: "system:serviceaccount:kube-system:gardener-internal", group: "system:masters" };
const ROLLED_OUT = "the programs have not rolled out yet. Run again.";

export function liveService(live: LiveObjects): Pick<V1Service, "spec" | "status"> | undefined {
  return live.get<V1Service>("runtime", refIn("v1", "Service", API_SERVER));
}

function renewalsAt(
  { chains }: GardenDecision,
  { signing }: KubernetesDecision,
  material: KubernetesMaterial,
  index: number,
): Renewal[] {
  const due = (
    steps: Steps<{ phase: Phase }> | undefined,
    phase: Phase,
    renewal: Omit<Renewal, "awaited">,
  ): Renewal[] =>
    steps && stepAt(steps, index).phase === phase ? [{ ...renewal, awaited: steps.length > index + 1 }] : [];
  const server = material.serverCA.state.current.ca.crt;
  const client = material.clientCA.state.current.ca.crt;
  const operation = "renew-kubeconfig";
  return [
    ...due(chains.serverCA?.steps, "widen", {
      subject: "server-ca",
      fingerprint: fingerprint(server),
      operation,
      published: server,
    }),
    ...due(chains.clientCA?.steps, "switch", { subject: "client-ca", fingerprint: fingerprint(client), operation }),
    ...due(signing, "switch", {
      subject: "service-account-key",
      fingerprint: keyFingerprint(material.signing.signer),
      operation: "renew-garden-access-secrets",
    }),
  ];
}

function kubernetesWaves<State>(
  context: GardenContext,
  decision: GardenDecision,
  step: GardenStep,
  within: (state: GardenState) => State,
): Wave<State>[] {
  const { kubernetes: settings } = context.settings;
  const { kubernetes: decided } = decision;
  const { kubernetes: material, state, index } = step;
  if (!settings || !decided || !material || !state.kubernetes) return [];
  const stored = state.kubernetes;
  const administrator = binding({ name: ADMINISTRATOR }, { kind: "ClusterRole", name: "cluster-admin" }, [
    userSubject(ADMINISTRATOR),
  ]);
  const access = (live: LiveObjects) => {
    const kubeconfig = adminKubeconfig(settings, material, liveService(live), context.live.sni);
    return [
      inVirtualGarden(administrator),
      inRuntime(secret(metadataOf("kube-apiserver", "virtual-garden-kubeconfig-for-admin"), { kubeconfig })),
    ];
  };
  const gated = (task: Task<State>): Wave<State> => ({
    title: task.title,
    noWait: { action: "stop" as const, pending: `${task.title}: ${ROLLED_OUT}` },
    task,
  });
  const { rewrite: patterns } = stepAt(decided.encryption, index);
  const rewrite =
    patterns &&
    rewriteTask({
      cluster: "second",
      as: REWRITER,
      patterns,
      from: stored.encryption.change?.progress,
      stateAt: (progress) =>
        within({ ...state, kubernetes: { ...stored, encryption: withProgress(stored.encryption, progress) } }),
    });
  const trusted = {
    "client-ca-file": material.clientCA.serving.trust,
    "requestheader-client-ca-file": material.frontProxyCA.serving.trust,
  };
  const renewals = renewalsAt(decision, decided, material, index);
  const tasks = [
    ...(rewrite ? [{ ...rewrite, title: "Rewrite every object that the kube-apiserver encrypts" }] : []),
    ...when(decided.withdrawal[index]?.withdraws, withdrawTask(trusted)),
    ...when(renewals.length > 0, renewSeedsTask(renewals)),
  ];
  return [{ title: "The administrator's access", objects: access }, ...tasks.map(gated)];
}

/** A snapshot proves that new settings work, and gives a new key its first backup. */
function jobWaves(
  context: GardenContext,
  decision: GardenDecision,
  { state, index }: GardenStep,
  isLast: boolean,
): Wave[] {
  const { live } = context;
  const jobContext = jobContextOf(context, decision);
  if (!jobContext || !live.etcd) return [];
  const { backup } = jobContext.etcd.given;
  // During a restore, these waves are a forecast: the restore deletes the CronJob, and then has its own id to note.
  const { restore } = decision.etcd ?? {};
  const restores = [...(state.etcd?.restores ?? []), ...(restore ? [restore.id] : [])];
  const record = index === 0 ? recordRestoresTask(live.etcd, restores) : undefined;
  const scheduled = cronJobs(jobContext);
  const digest = digestOf([scheduled, state.kubernetes?.encryption.active]);
  const isProven = live.etcd.backup?.metadata.annotations?.[PROVEN_MARK] === digest;
  const isNewClaim =
    backup?.persistentVolumeClaim !== undefined && !live.etcd.storeClaims.includes(backup.persistentVolumeClaim);
  const isDue = isLast && (restore !== undefined || !isProven || isNewClaim);
  const task = backup && isDue ? backupTask("Take a snapshot", backupJob(jobContext, backup), digest) : undefined;
  return [
    { title: "Backup and defragmentation", objects: scheduled.map((object) => inRuntime(object)), task: record },
    ...(task
      ? [{ title: "Snapshot", noWait: { action: "stop" as const, pending: `Take a snapshot: ${ROLLED_OUT}` }, task }]
      : []),
  ];
}

/** `within` makes the whole state around the garden's part. */
export function upperWaves<State>(
  context: GardenContext,
  decision: GardenDecision,
  step: GardenStep,
  { within, isLast }: { within(state: GardenState): State; isLast: boolean },
): Wave<State>[] {
  return [...kubernetesWaves(context, decision, step, within), ...jobWaves(context, decision, step, isLast)];
}
