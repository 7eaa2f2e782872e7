import compare from "semver/functions/compare.js";
import satisfies from "semver/functions/satisfies.js";
import valid from "semver/functions/valid.js";
import type { Report } from "../../../credentials/index.ts";
import { releaseOf } from "../../../imports/index.ts";
import type { Check } from "../../../operation/index.ts";
import {
  clientLeaf,
  decideChains,
  liveChain,
  serverLeaf,
  type ChainDecisions,
  type ChainSpec,
} from "../common/chains.ts";
import type { RunMode } from "../common/context.ts";
import { gardenField, serviceDnsNames } from "../common/names.ts";
import { decideVersion, type VersionDecision, type VersionRules } from "../common/versions.ts";
import { chooseBackup, type BackupChoice } from "./backup/choice.ts";
import { agentKeys, decideBackupKeys, type GardenKeys } from "./backup/keys.ts";
import { backupWarnings } from "./backup/status.ts";
import type { EtcdContext } from "./context.ts";
import { decideData, type DataDecision } from "./data.ts";
import type { JobContext } from "./jobs/context.ts";
import { unhealthyReason } from "./members/next-action.ts";
import { hasQuorum, isHealthy } from "./members/view.ts";
import { decideZones } from "./members/zones.ts";
import {
  ETCD_CHAIN_SECRETS,
  ETCD_CHAIN_TITLES,
  ETCD_CLIENT_SERVICE,
  ETCD_PEER_SERVICE,
  type EtcdChainName,
} from "./names.ts";
import { warnIfRevisionCannotBeRaised } from "./restore/prepare.ts";
import { filesToKeep } from "./restore/progress.ts";
import type { BackupKey } from "./state.ts";
import { etcdChecks } from "./status.ts";

export const ETCD_VERSIONS: VersionRules = {
  name: "etcd",
  field: gardenField("etcd", "version"),
  default: "v3.6.14",
  supported: ">=3.4.0 <3.8.0",
  oldestBeforeMinor: { 6: "v3.5.32", 7: "v3.6.11" },
};

/** What can be decided before it is known whether the run must first repair the garden. */
export interface EtcdAssessment extends DataDecision {
  /** In its settings, `backup` is the store in effect. */
  context: EtcdContext;
  backupChoice: BackupChoice;
  version: VersionDecision;
  hasQuorum: boolean;
  /** Why a member is not healthy, if one is not. */
  unhealthyReason: string | undefined;
  /** A snapshot can be taken before an upgrade, or the imports do without. */
  allowsMinorUpgrade: boolean;
}

export interface EtcdDecision extends EtcdAssessment {
  mode: RunMode;
  certificates: ChainDecisions<EtcdChainName>;
  /**
   * A store of 0.2.0 gets its owner mark only from a run that has read the garden, and so has seen that the keys fit.
   */
  storeUnmarked: boolean;
  backupKeys: BackupKey[];
  backupReport: Report;
  /** See `MemberZones`. */
  maxSkew: number | undefined;
  checks: Check[];
}

function decideEtcdVersion(context: EtcdContext): VersionDecision {
  const { settings, live, stored, restored, findings } = context;
  const members = live.view.members.filter(({ listed }) => listed);
  const versions = members.flatMap(({ answer }) => (answer && valid(answer.version) ? releaseOf(answer.version) : []));
  const known = {
    wanted: settings.version,
    stored: stored?.etcd ?? restored?.etcd,
    workload: live.statefulSet,
    running: members.every((member) => isHealthy(live.view, member)) ? versions.sort(compare)[0] : undefined,
  };
  const decision = decideVersion(ETCD_VERSIONS, known, context);
  if (satisfies(decision.version, "3.4.x")) {
    findings.warn(ETCD_VERSIONS.field, `is ${decision.version}, a minor version that gets no more fixes`);
  }
  return decision;
}

/** Decides on the backup store, the data and the version. Refuses a run that would lose data. */
export function assessEtcd(imported: EtcdContext): EtcdAssessment {
  const { settings, live, stored, restored, findings } = imported;
  const backupChoice = chooseBackup(settings, { stored: stored?.etcd, restored: restored?.etcd, live });
  if (!settings.backupOff && !backupChoice.backup) {
    const remedy = "Set it: without backups, a lost volume loses the garden";
    findings.warn(gardenField("etcd", "backup"), `has no default for a garden that exists without backups. ${remedy}`);
  }
  const given = { ...settings.given, backup: backupChoice.backup };
  const context = { ...imported, settings: { ...settings, given } };
  const data = decideData(context, given, live);
  const version = decideEtcdVersion(context);
  if (data.restore) warnIfRevisionCannotBeRaised(version.version, findings);
  const unhealthy = live.view.members.find((member) => member.listed && !isHealthy(live.view, member));
  return {
    ...data,
    context,
    backupChoice,
    version,
    hasQuorum: hasQuorum(live.view),
    unhealthyReason: unhealthy && unhealthyReason(unhealthy),
    allowsMinorUpgrade: given.backup !== undefined || given.upgradeWithoutBackup === true,
  };
}

function chainSpecs({ settings: { clusterDomain }, live: { secrets } }: EtcdContext): Record<EtcdChainName, ChainSpec> {
  const found = (name: EtcdChainName) => {
    const secret = secrets[ETCD_CHAIN_SECRETS[name]];
    return { titles: ETCD_CHAIN_TITLES[name], live: liveChain(secret, secret) };
  };
  const members = serviceDnsNames(`*.${ETCD_PEER_SERVICE}`, clusterDomain);
  const serverNames = [...serviceDnsNames(ETCD_CLIENT_SERVICE, clusterDomain), ...members, "localhost", "127.0.0.1"];
  const peerNames = [...serviceDnsNames(ETCD_PEER_SERVICE, clusterDomain), ...members];
  return {
    etcdCA: {
      ...found("etcdCA"),
      // etcd's JSON gateway uses the server certificate as a client certificate when it calls its own member.
      tls: serverLeaf("etcd-server", serverNames, "clientAuth"),
      client: clientLeaf("etcd-client"),
    },
    etcdPeerCA: { ...found("etcdPeerCA"), tls: serverLeaf("etcd-peer", peerNames, "clientAuth") },
  };
}

export async function decideEtcd(assessment: EtcdAssessment, mode: RunMode): Promise<EtcdDecision> {
  const { context, backupChoice } = assessment;
  const { live, now, findings } = context;
  const { keys, report } = await decideBackupKeys(context);
  if (backupChoice.backup) for (const text of backupWarnings(live.backup, live.backups, now)) findings.warn([], text);
  const { zones, maxSkew, warnings } = decideZones(context.settings, live, context.nodes);
  for (const text of warnings) findings.warn([], text);
  return {
    ...assessment,
    maxSkew,
    mode,
    certificates: await decideChains(chainSpecs(context), context, mode),
    storeUnmarked: backupChoice.adopts && mode.repairing,
    backupKeys: keys,
    backupReport: report,
    checks: etcdChecks(context.settings, { ...live, zones }, now, assessment.state.restoring?.id),
  };
}

/** `owner` is the id by which the backup store knows this installation. */
export function jobContextOf(decision: EtcdDecision, owner: string, given: GardenKeys = {}): JobContext {
  const { context, state, version, storeUnmarked, backupKeys } = decision;
  return {
    keys: agentKeys(context.settings, backupKeys, given),
    etcd: context.settings,
    version: version.version,
    owner,
    storeUnmarked,
    lastRestore: state.restores.at(-1),
    keptFiles: filesToKeep(context.settings.given, state),
  };
}
