// What comes before Gardener's own waves. The list always has the same length, since deletion goes by a wave's number.
import { deploymentRef, type KubeObject } from "../../../../kube/index.ts";
import { disruptionBudget, when } from "../../../../manifests/index.ts";
import { inRuntime, type ClusterRef, type Desired, type Wave } from "../../../../operation/index.ts";
import { NAMESPACE, ROLES, workloadName } from "../../names.ts";
import { hasQuorum, ORDINALS, recordedMembers } from "../etcd/view.ts";
import {
  API_SERVER_DEPLOYMENT,
  at,
  BACKUP,
  CONTROLLER_MANAGER_DEPLOYMENT,
  DEFRAG,
  labelsOf,
  metadataOf,
  placed,
  STATEFUL_SET,
} from "../names.ts";
import { apiServer } from "../objects/api-server.ts";
import { backupJob, canBumpRevision, restoreJobs, type JobContext } from "../objects/backup.ts";
import { controllerManager } from "../objects/controller-manager.ts";
import { bootstrap, claim, claimSpec, etcdSecrets, etcdServices, firstClaim } from "../objects/etcd.ts";
import { apiServerService } from "../objects/exposure.ts";
import type { LiveEtcd } from "../observe/index.ts";
import { backupTask } from "../tasks/jobs.ts";
import { restoreTask, trialTask } from "../tasks/restore.ts";
import type { GardenContext } from "./context.ts";
import type { GardenDecision } from "./index.ts";
import { memberWave } from "./member-wave.ts";
import type { GardenStep } from "./step.ts";

/** Far more than a landscape writes between two runs. */
const REVISION_MARGIN = 1_000_000_000;

/** The parts of each wave that etcd contributes. */
interface EtcdWaves {
  early: Desired[];
  safeguard?: Wave;
  secrets: Desired[];
  restore?: Wave;
  members?: Wave;
}

const owned = (objects: readonly KubeObject[]): Desired[] => objects.map((object) => inRuntime(object));

function restoreWaves(
  { findings }: GardenContext,
  jobContext: JobContext,
  { etcd: decided }: GardenDecision,
  live: LiveEtcd,
): Pick<EtcdWaves, "safeguard" | "restore"> {
  const { backup } = jobContext.etcd.given;
  if (!decided?.restore) return {};
  const { id, snapshot, from: store = backup ?? {} } = decided.restore;
  if (!canBumpRevision(jobContext.version)) {
    findings.warn(
      at("etcd", "restore"),
      `cannot raise the revision with etcd ${jobContext.version}; restart every gardenlet afterwards`,
    );
  }
  const jobs = {
    ...restoreJobs(jobContext, { snapshot, store, bump: (decided.state.revision ?? 0) + REVISION_MARGIN }, ORDINALS),
    backup: backup && hasQuorum(live.view) ? backupJob(jobContext, backup, { aside: true }) : undefined,
    firstClaim: firstClaim(jobContext.etcd),
  };
  return {
    safeguard: { title: "Check the snapshot", task: trialTask(snapshot, jobs) },
    restore: {
      title: "Restore etcd",
      remove: [placed(STATEFUL_SET)],
      objects: [inRuntime(bootstrap([0], "existing"), { ownership: "created" })],
      task: restoreTask(snapshot, jobs, [...decided.state.restores, id]),
    },
  };
}

function etcdWaves(context: GardenContext, decision: GardenDecision, { etcd: material, index }: GardenStep): EtcdWaves {
  const {
    settings,
    live: { etcd: live },
  } = context;
  const { etcd } = settings;
  if (!etcd || !live || !material || !decision.etcd) return { early: [], secrets: [] };
  const { backup } = etcd.given;
  const jobContext = { settings, etcd, version: material.version };
  const crosses =
    index === 0 && [decision.etcd, decision.kubernetes].some((part) => part?.version.crossing === "begins");
  const members = decision.etcd.restore ? [0] : recordedMembers(live.view);
  const store = backup?.persistentVolumeClaim;
  return {
    early: [
      ...owned(etcdServices(etcd)),
      ...(store
        ? [inRuntime(claim(store, "etcd-backup", claimSpec(etcd)), { ownership: "created", ready: false })]
        : []),
    ],
    safeguard:
      crosses && backup
        ? { title: "Backup", task: backupTask("Take a snapshot before the upgrade", backupJob(jobContext, backup)) }
        : undefined,
    secrets: [
      ...owned(etcdSecrets(material)),
      ...when(
        !decision.etcd.restore,
        inRuntime(bootstrap(members, decision.etcd.state.founded ? "existing" : "new"), { ownership: "created" }),
      ),
    ],
    ...restoreWaves(context, jobContext, decision, live),
    members: memberWave(
      context,
      { etcd, live, material, members, jobContext },
      { restoring: decision.etcd.restore !== undefined },
    ),
  };
}

/** An API server that ran on would serve vanished objects from its cache. */
function clientsOfEtcd({ settings }: GardenContext): ClusterRef[] {
  const gardener = ROLES.map((role) => deploymentRef(NAMESPACE, workloadName(role)));
  return [
    BACKUP,
    DEFRAG,
    ...gardener,
    ...when(settings.kubernetes, CONTROLLER_MANAGER_DEPLOYMENT, API_SERVER_DEPLOYMENT),
  ].map(placed);
}

/** `shared` are Gardener's objects that these pods need first. */
export function lowerWaves(
  context: GardenContext,
  decision: GardenDecision,
  step: GardenStep,
  shared: readonly Desired[],
): Wave[] {
  const { settings } = context;
  const [{ kubernetes }, { kubernetes: material }] = [settings, step];
  const etcd = etcdWaves(context, decision, step);
  const programs =
    kubernetes && material && [apiServer, controllerManager].map((build) => build(settings, kubernetes, material));
  const budget = disruptionBudget(metadataOf("kube-apiserver"), labelsOf("kube-apiserver"), { maxUnavailable: 1 });
  const exposure = kubernetes
    ? [apiServerService(kubernetes), ...when(kubernetes.given.replicas > 1, inRuntime(budget))]
    : [];
  const waves: Wave[] = [
    { title: "Services of the virtual garden", objects: [...shared, ...etcd.early, ...exposure] },
    etcd.safeguard ?? { title: "" },
    { title: "Stop etcd's clients", remove: etcd.restore ? clientsOfEtcd(context) : [] },
    etcd.restore ?? { title: "" },
    {
      title: "Keys of the virtual garden",
      objects: [...etcd.secrets, ...(programs?.flatMap(({ files }) => files) ?? [])],
    },
    etcd.members ?? { title: "" },
    { title: "kube-apiserver", objects: programs?.slice(0, 1).map(({ workload }) => workload) },
    { title: "kube-controller-manager", objects: programs?.slice(1).map(({ workload }) => workload) },
  ];
  // All later waves write into the garden.
  return waves.map((wave) => ({ ...wave, essential: true }));
}
