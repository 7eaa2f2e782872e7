/** The minor versions of Gardener v1 that Groundwork deploys, and the oldest that it adopts. */
export const SUPPORTED_MINORS = { oldest: 141, newest: 150, oldestAdopted: 140 } as const;

/** Every difference between those versions: the first minor that has a trait, or the last. */
const TRAITS = {
  /** The API group `settings.gardener.cloud`, with its two admission plugins. */
  settingsGroup: { until: 141 },
  /** The seed authorizer lets gardenlets hold the Lease `gardenlet-leader-election`. */
  gardenletLeaseException: { until: 141 },
  needsKubernetes132: { since: 142 },
  disableNginxIngressGate: { since: 142 },
  /** The API server is built on the libraries of Kubernetes 1.35, and then of 1.36. Each has its own feature gates. */
  library135: { until: 146 },
  library136: { since: 147 },
  /** `controllers.cacheSyncTimeout` and `controllers.controllerDeploymentReference` of the controller manager. */
  controllerCacheAndReferenceSettings: { since: 147 },
  /** Before, the controller manager made the global monitoring Secret. */
  needsGlobalMonitoringSecret: { since: 148 },
  /** A gardenlet's copy of that Secret has the same role, so in the garden's own cluster it counts as a second one. */
  seedCopiesMonitoringRole: { since: 148 },
  usersReadControllerRegistrations: { since: 148 },
  liveMigrationGate: { since: 148 },
  /** The admission controller reads InternalSecrets and ShootStates, and restricts who creates the former. */
  admissionCoversInternalSecrets: { since: 149 },
} as const satisfies Record<string, { since: number } | { until: number }>;

export type Trait = keyof typeof TRAITS;

export interface GardenerVersion {
  /** Such as `v1.149.3`, always with the `v`. */
  text: string;
  minor: number;
}

export function has({ minor }: Pick<GardenerVersion, "minor">, trait: Trait): boolean {
  const span = TRAITS[trait];
  return "since" in span ? minor >= span.since : minor <= span.until;
}

/** For messages: "Gardener v1.147 and newer". */
export function versionsWith(trait: Trait): string {
  const span = TRAITS[trait];
  return "since" in span ? `Gardener v1.${span.since} and newer` : `Gardener v1.${span.until} and older`;
}

export const OLDEST_RUNTIME_MINOR = 30;

/** The Kubernetes minors of the garden cluster: the controller manager exits below `oldest`; `newest` is the last documented. */
export function gardenKubernetesMinors(version: Pick<GardenerVersion, "minor">): { oldest: number; newest: number } {
  return { oldest: has(version, "needsKubernetes132") ? 32 : 31, newest: 35 };
}

export const SETTINGS_API = "v1alpha1.settings.gardener.cloud";

/** The names of the APIServices that the API server answers for, each `<version>.<group>`. */
export function apiServiceNames(version: Pick<GardenerVersion, "minor">): string[] {
  return [
    "v1.core.gardener.cloud",
    "v1beta1.core.gardener.cloud",
    "v1alpha1.operations.gardener.cloud",
    "v1alpha1.security.gardener.cloud",
    "v1alpha1.seedmanagement.gardener.cloud",
    ...(has(version, "settingsGroup") ? [SETTINGS_API] : []),
  ];
}
