// The facts of each Gardener version. To support a new minor version, change this file.

/** The minor versions of Gardener v1 that Groundwork deploys, and the oldest that it adopts. */
export const SUPPORTED_MINORS = { oldest: 141, newest: 150, oldestAdopted: 140 } as const;

export interface GardenerVersion {
  /** Such as `v1.149.3`, always with the `v`. */
  text: string;
  minor: number;
}

/** The first and the last minor version for which a fact holds. A missing end is open. */
interface MinorRange {
  since?: number;
  until?: number;
}

/** Every difference between the supported versions. */
const TRAITS = {
  /** The API group `settings.gardener.cloud` exists, with its two admission plugins. */
  settingsGroup: { until: 141 },
  /** The seed authorizer lets gardenlets hold the Lease `gardenlet-leader-election`. */
  gardenletLeaseException: { until: 141 },
  /** The garden and each seed cluster must run Kubernetes 1.32 or newer. */
  needsKubernetes132: { since: 142 },
  disableNginxIngressGate: { since: 142 },
  /** A gardenlet installs the autoscaler for PersistentVolumeClaims, with two more CRDs. */
  claimAutoscaler: { since: 145 },
  /** The API server is built on the libraries of Kubernetes 1.35, and later of 1.36. Each has its own feature gates. */
  library135: { until: 146 },
  library136: { since: 147 },
  /** The controller manager knows `controllers.cacheSyncTimeout` and `controllers.controllerDeploymentReference`. */
  controllerCacheAndReferenceSettings: { since: 147 },
  /** The gardenlet knows `controllers.cacheSyncTimeout`. */
  gardenletCacheSyncTimeout: { since: 147 },
  /** The deployer must create the global monitoring Secret. In older versions, the controller manager does. */
  needsGlobalMonitoringSecret: { since: 148 },
  /**
   * A gardenlet's copy of the global monitoring Secret keeps the role label. If the seed cluster is the garden,
   * Gardener then finds two such Secrets.
   */
  seedCopiesMonitoringRole: { since: 148 },
  usersReadControllerRegistrations: { since: 148 },
  liveMigrationGate: { since: 148 },
  /** The admission controller reads InternalSecrets and ShootStates, and restricts who creates InternalSecrets. */
  admissionCoversInternalSecrets: { since: 149 },
} as const satisfies Record<string, { since: number } | { until: number }>;

export type Trait = keyof typeof TRAITS;

/** A gardenlet does not start with a feature gate that it does not know. */
const GARDENLET_FEATURE_GATES: Record<string, MinorRange> = {
  CustomDNSServerInNodeLocalDNS: {},
  DefaultSeccompProfile: {},
  DisableNginxIngressInSeed: TRAITS.disableNginxIngressGate,
  DoNotCopyBackupCredentials: {},
  IstioTLSTermination: {},
  NewWorkerPoolHash: { until: 142 },
  OpenTelemetryCollector: {},
  PrometheusHealthChecks: {},
  RemoveHTTPProxyLegacyPort: { since: 148 },
  RemoveVali: {},
  UseUnifiedHTTPProxyPort: { until: 144 },
  VictoriaLogsBackend: {},
  VPAInPlaceUpdates: { until: 147 },
  VPNBondingModeRoundRobin: {},
};

/** The newest minor version for which the table of the gardenlet's feature gates is known to be complete. */
export const GARDENLET_GATES_KNOWN_UNTIL = 149;

type Minor = Pick<GardenerVersion, "minor">;

function isWithin({ minor }: Minor, { since = 0, until = Infinity }: MinorRange): boolean {
  return minor >= since && minor <= until;
}

export function has(version: Minor, trait: Trait): boolean {
  return isWithin(version, TRAITS[trait]);
}

/** For messages: "Gardener v1.147 and newer". */
export function versionsWith(trait: Trait): string {
  const range = TRAITS[trait];
  return "since" in range ? `Gardener v1.${range.since} and newer` : `Gardener v1.${range.until} and older`;
}

export function gardenletFeatureGates(version: Minor): string[] {
  return Object.entries(GARDENLET_FEATURE_GATES).flatMap(([name, range]) => (isWithin(version, range) ? name : []));
}

/**
 * The Kubernetes minor versions for the garden and for a seed cluster. Gardener's programs exit on a cluster older than
 * `oldest`. `newest` is the newest that Gardener documents.
 */
export function kubernetesMinors(version: Minor): { oldest: number; newest: number } {
  return { oldest: has(version, "needsKubernetes132") ? 32 : 31, newest: 35 };
}
