// What comes before Gardener's own waves. The list always has the same length, since deletion goes by a wave's number.
import type { KubeObject } from "../../../../kube/index.ts";
import { disruptionBudget, when } from "../../../../manifests/index.ts";
import { inRuntime, type Desired, type Wave } from "../../../../operation/index.ts";
import { jobContextOf } from "../backup/context.ts";
import { recordedMembers } from "../etcd/view.ts";
import { at, labelsOf, metadataOf } from "../names.ts";
import { apiServer } from "../objects/api-server.ts";
import { backupJob } from "../objects/backup.ts";
import { controllerManager } from "../objects/controller-manager.ts";
import { bootstrap, claim, claimSpec, etcdSecrets, etcdServices } from "../objects/etcd.ts";
import { apiServerService } from "../objects/exposure.ts";
import { canBumpRevision } from "../restore/jobs.ts";
import { restoreWaves } from "../restore/sequence.ts";
import type { CheckedSnapshot, GardenState } from "../state.ts";
import { backupTask } from "../tasks/jobs.ts";
import type { GardenContext } from "./context.ts";
import type { GardenDecision } from "./index.ts";
import { memberWave } from "./member-wave.ts";
import type { GardenStep } from "./step.ts";

/** Makes the whole state around the garden's part. */
type Within = (state: GardenState) => unknown;

/** The parts of each wave that etcd contributes. */
interface EtcdWaves {
  early: Desired[];
  safeguard?: Wave;
  secrets: Desired[];
  stop?: Wave;
  restore?: Wave;
  members?: Wave;
}

const owned = (objects: readonly KubeObject[]): Desired[] => objects.map((object) => inRuntime(object));

function etcdWaves(
  context: GardenContext,
  decision: GardenDecision,
  { etcd: material, index, state }: GardenStep,
  within: Within,
): EtcdWaves {
  const {
    settings,
    live: { etcd: live },
  } = context;
  const { etcd } = settings;
  const jobContext = jobContextOf(context, decision);
  if (!etcd || !jobContext || !live || !material || !decision.etcd) return { early: [], secrets: [] };
  const { backup } = etcd.given;
  const stateWith = (checked: CheckedSnapshot) => within({ ...state, etcd: state.etcd && { ...state.etcd, checked } });
  const restore = restoreWaves(jobContext, live, decision.etcd, stateWith);
  if (restore && !canBumpRevision(material.version)) {
    context.findings.warn(
      at("etcd", "restore"),
      `cannot raise the revision with etcd ${material.version}; restart every gardenlet afterwards`,
    );
  }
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
    ...(restore && { safeguard: restore.trial, stop: restore.stop, restore: restore.replace }),
    members: memberWave(
      context,
      { etcd, live, material, members, jobContext },
      { restoring: decision.etcd.restore !== undefined },
    ),
  };
}

/** `shared` are Gardener's objects that these pods need first. */
export function lowerWaves(
  context: GardenContext,
  decision: GardenDecision,
  step: GardenStep,
  { shared, within }: { shared: readonly Desired[]; within: Within },
): Wave[] {
  const { settings } = context;
  const { kubernetes } = settings;
  const { kubernetes: material } = step;
  const etcd = etcdWaves(context, decision, step, within);
  const programs =
    kubernetes && material && [apiServer, controllerManager].map((build) => build(settings, kubernetes, material));
  const budget = disruptionBudget(metadataOf("kube-apiserver"), labelsOf("kube-apiserver"), { maxUnavailable: 1 });
  const exposure = kubernetes
    ? [apiServerService(kubernetes), ...when(kubernetes.given.replicas > 1, inRuntime(budget))]
    : [];
  const waves: Wave[] = [
    { title: "Services of the virtual garden", objects: [...shared, ...etcd.early, ...exposure] },
    etcd.safeguard ?? { title: "" },
    etcd.stop ?? { title: "" },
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
  return waves.map((wave) => ({ ...wave, noWait: { action: "wait" } }));
}
