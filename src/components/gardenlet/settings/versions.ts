export const SUPPORTED_MINORS = { oldest: 141, newest: 150 };
/** How many minors a gardenlet may be behind the API server. */
export const MOST_BEHIND = 2;

type Span = { since?: number; until?: number };

/** An unknown gate stops the start. */
const FEATURE_GATES: Record<string, Span> = {
  CustomDNSServerInNodeLocalDNS: {},
  DefaultSeccompProfile: {},
  DisableNginxIngressInSeed: { since: 142 },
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
/** The last minor whose gates that table is known to hold. */
export const GATES_KNOWN_UNTIL = 149;

const TRAITS = {
  needsKubernetes132: { since: 142 },
  claimAutoscaler: { since: 145 },
  cacheSyncTimeout: { since: 147 },
  /** Its copy of the global monitoring Secret counts as a second one where the seed cluster is the garden. */
  copiesMonitoringRole: { since: 148 },
} satisfies Record<string, Span>;

function within(minor: number, { since = 0, until = Infinity }: Span): boolean {
  return minor >= since && minor <= until;
}

export function has(minor: number, trait: keyof typeof TRAITS): boolean {
  return within(minor, TRAITS[trait]);
}

export function featureGatesOf(minor: number): string[] {
  return Object.entries(FEATURE_GATES).flatMap(([name, span]) => (within(minor, span) ? name : []));
}
