// Decides etcd and the kube-apiserver together, where Groundwork deploys at least one of them.
import { reportOf, type Report, type Steps } from "../../credentials/index.ts";
import { formatImage } from "../../imports/index.ts";
import { when } from "../../manifests/index.ts";
import { Refusal, type Check, type Loss } from "../../operation/index.ts";
import { imageAt } from "./common/images.ts";
import type { ReferencedSecret } from "./common/secrets.ts";
import type { VersionDecision } from "./common/versions.ts";
import type { DecideContext } from "./control-plane/index.ts";
import { assessEtcd, decideEtcd, type EtcdAssessment, type EtcdDecision } from "./etcd/index.ts";
import { hasUnexportedKeys, unexportedKeysCheck, withKeysOf } from "./keys/exported-keys.ts";
import { checkRestoredOwner, readRestoredGarden } from "./keys/restored.ts";
import { awaitsLoadBalancer, decideKubeApiServer, type KubeApiServerDecision } from "./kube-apiserver/index.ts";
import type { LiveGarden } from "./observe.ts";
import { GARDEN_WAVES, type WaveName } from "./order.ts";
import type { Settings } from "./settings.ts";
import type { GardenerState, GardenState } from "./state.ts";

/** What a run must do before the garden can be read. */
export interface Repair {
  title: string;
  reason: string;
  waves: readonly WaveName[];
}

export interface DeployedGarden {
  etcd: EtcdDecision | undefined;
  kubeApiServer: KubeApiServerDecision | undefined;
  repair: Repair | undefined;
  /** Short fingerprints of the certificates that Groundwork has made for the two modules. */
  known: string[];
  /** Fingerprints of the keys that earlier exports have held, or that `restoreFrom` holds. */
  exportedKeys: string[];
  hasBackups: boolean;
  /** The images of all programs that use etcd. */
  clientImages: string[];
  /** The user's Secrets that the two modules' imports refer to. */
  referenced: ReferencedSecret[];
  /** The steps of each rotation. */
  tracks: Steps<object>[];
  report: Report;
  checks: Check[];
  losses: Loss[];
}

interface History {
  stored: GardenState | undefined;
  restored: GardenState | undefined;
  /** Names a trace of an existing Gardener installation, if there is one. */
  predecessor: string | undefined;
}

/**
 * An installation can neither drop its etcd or its kube-apiserver, nor add a kube-apiserver. Its data would be left
 * behind.
 */
export function checkSameModules({ etcd, kubeApiServer }: Settings, { stored, restored, predecessor }: History): void {
  const before = stored ?? restored;
  const dropped = (before?.etcd && !etcd && "etcd") || (before?.kubernetes && !kubeApiServer && "kubeAPIServer");
  if (dropped) {
    throw new Refusal(
      `virtualGarden.${dropped}: this installation has it, and that cannot change. Put it back into the imports.`,
    );
  }
  if (kubeApiServer && !before?.kubernetes && (predecessor ?? before) !== undefined) {
    throw new Refusal(
      `virtualGarden.kubeAPIServer: an installation exists (${predecessor ?? "its state"}), and the keys of its kube-apiserver are not known. ` +
        "If Groundwork deployed that kube-apiserver, give the last exports with --restore-from or as the import restoreFrom; otherwise name it in virtualGarden.kubeconfig.",
    );
  }
}

const GET_ADDRESS: Repair = {
  title: "Get the load balancer's address",
  reason: "The load balancer has no address",
  waves: ["etcd-policy", "garden-services"],
};

function neededRepair(settings: Settings, observed: LiveGarden, etcd: EtcdAssessment | undefined): Repair | undefined {
  const repair = gardenRepair(settings, observed, etcd);
  const { kubeApiServer } = settings;
  const live = observed.kubeApiServer;
  return kubeApiServer && live && awaitsLoadBalancer(kubeApiServer, live, repair !== undefined) ? GET_ADDRESS : repair;
}

function gardenRepair(
  { kubeApiServer }: Settings,
  { kubeApiServer: live }: LiveGarden,
  etcd: EtcdAssessment | undefined,
): Repair | undefined {
  const waves = GARDEN_WAVES;
  if (etcd?.restore)
    return { title: `Restore etcd (${etcd.restore.request.id})`, reason: "etcd has not been restored yet", waves };
  const title = kubeApiServer ? "Start the virtual garden" : "Start etcd";
  const reason = etcd && !etcd.hasQuorum ? "etcd has no quorum" : live?.down;
  return reason === undefined ? undefined : { title, reason, waves };
}

/**
 * An upgrade to the next minor version cannot be undone. It begins only if all is healthy and a snapshot can be taken.
 */
function checkMinorUpgrade(
  { version, minorUpgrade }: VersionDecision,
  etcd: EtcdAssessment | undefined,
  repair: Repair | undefined,
): void {
  if (minorUpgrade !== "begins") return;
  const reason = repair?.reason ?? etcd?.unhealthyReason;
  if (reason) {
    throw new Refusal(`The upgrade to ${version} cannot begin: ${reason}. Run reconcile at the present version first.`);
  }
  if (etcd && !etcd.allowsMinorUpgrade) {
    throw new Refusal(
      `The upgrade to ${version} cannot be undone. Set virtualGarden.etcd.backup, or virtualGarden.etcd.upgradeWithoutBackup.`,
    );
  }
}

function clientImagesOf({ settings }: DecideContext, kubeApiServer: KubeApiServerDecision | undefined): string[] {
  const gardener = Object.values(settings.programs).map(({ image }) => formatImage(image));
  if (!kubeApiServer) return gardener;
  const { apiServer, controllerManager } = kubeApiServer.context.settings;
  return [
    ...[apiServer, controllerManager].map(({ image }) => imageAt(image, kubeApiServer.version.version)),
    ...gardener,
  ];
}

/** Undefined if Groundwork deploys neither etcd nor the kube-apiserver. */
export async function decideDeployedGarden(
  settings: Settings,
  observed: LiveGarden & { state: GardenerState | undefined },
  controlPlane: DecideContext,
): Promise<DeployedGarden | undefined> {
  const { now, findings } = controlPlane;
  const { imports, allowDowngrade } = controlPlane.settings;
  const stored = observed.state?.virtualGarden;
  const restored = await readRestoredGarden(imports.restoreFrom, findings);
  findings.throwIfErrors();
  const predecessor = controlPlane.observed.trace ?? (imports.restoreFrom && "the import restoreFrom");
  checkSameModules(settings, { stored, restored, predecessor });
  if (!settings.etcd && !settings.kubeApiServer) return undefined;

  const shared = { stored, restored, nodes: controlPlane.observed.nodes, allowDowngrade, now, findings };
  const assessment =
    settings.etcd &&
    observed.etcd &&
    assessEtcd({ ...shared, settings: settings.etcd, live: observed.etcd, predecessor });
  const repair = neededRepair(settings, observed, assessment);
  const mode = { repairing: repair !== undefined, restoring: assessment?.restore !== undefined };
  const secrets = { ...observed.etcd?.secrets, ...observed.kubeApiServer?.secrets };
  checkRestoredOwner({ stored, restored, live: { secrets } }, mode.restoring);

  const etcd = assessment && (await decideEtcd(assessment, mode));
  const kubeContext = settings.kubeApiServer &&
    observed.kubeApiServer && { ...shared, settings: settings.kubeApiServer, live: observed.kubeApiServer };
  const seedAuthorizer = imports.rbac.seedAuthorizer.enabled ?? false;
  const awaitsAddress = repair === undefined || repair === GET_ADDRESS;
  const kubeApiServer =
    kubeContext && (await decideKubeApiServer(kubeContext, mode, { seedAuthorizer, awaitsAddress }));
  for (const decision of [etcd, kubeApiServer]) {
    if (decision && !mode.restoring) checkMinorUpgrade(decision.version, etcd, repair);
  }

  const pasted = controlPlane.restored && {
    encryption: { active: controlPlane.restored.encryption, retired: controlPlane.restored.retired },
    virtualGarden: restored,
  };
  const exportedKeys = withKeysOf(pasted, stored?.exportedKeys);
  const hasBackups = etcd?.backupChoice.backup !== undefined;
  const isAtRisk = hasBackups && observed.state && hasUnexportedKeys(observed.state, exportedKeys);
  // The first fingerprint in `known` is the installation's id in the backup store.
  const certificates = [kubeApiServer, etcd].flatMap((decision) => decision?.certificates ?? []);
  return {
    etcd,
    kubeApiServer,
    repair,
    known: [...new Set(certificates.flatMap(({ known }) => known))],
    exportedKeys,
    hasBackups,
    clientImages: clientImagesOf(controlPlane, kubeApiServer),
    referenced: [observed.etcd, observed.kubeApiServer].flatMap((live) => live?.referenced ?? []),
    tracks: [...certificates.flatMap(({ tracks }) => tracks), ...(kubeApiServer?.tracks ?? [])],
    report: reportOf(
      ...certificates.map(({ report }) => report),
      kubeApiServer?.report ?? {},
      etcd?.backupReport ?? {},
    ),
    checks: [...(etcd?.checks ?? []), ...when(isAtRisk, unexportedKeysCheck())],
    losses: [...(kubeApiServer?.losses ?? []), ...(etcd?.backupChoice.losses ?? []), ...(etcd?.restoreLosses ?? [])],
  };
}
