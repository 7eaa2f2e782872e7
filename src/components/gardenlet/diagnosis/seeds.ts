import {
  EMERGENCY_STOP,
  GARDENLET_READY,
  HEARTBEAT_TIMEOUT_MS,
  SEED,
  SEED_LEASES,
  type Seed,
  type SeedLease,
} from "../../../gardener-api/index.ts";
import { describeRef, ignoring, refOf, type Cluster, type Live } from "../../../kube/index.ts";
import { staleReason, type Verdict } from "../../../operation/index.ts";
import { NAMESPACE } from "../names.ts";

type Heartbeat = Live<SeedLease>;

/** Why the gardenlet counts as silent. If the Leases cannot be read, this goes by the Seed's condition. */
function silenceOf({ metadata, status }: Live<Seed>, leases: Heartbeat[] | undefined, now: Date): string | undefined {
  if (!leases) {
    const ready = status?.conditions?.find(({ type }) => type === GARDENLET_READY);
    return ready?.status === "True" ? undefined : (ready?.message ?? "it has never reported");
  }
  const renewed = leases.find((lease) => lease.metadata.name === metadata.name)?.spec?.renewTime;
  const lease = describeRef({ ...SEED_LEASES, name: metadata.name });
  if (!renewed) return `it has never renewed ${lease}`;
  const stale = staleReason({ what: "the renewal", at: new Date(renewed), shelfLifeMs: HEARTBEAT_TIMEOUT_MS }, now);
  return stale && `it last renewed ${lease}, but ${stale}`;
}

export function judgeSeed(seed: Live<Seed>, leases: Heartbeat[] | undefined, now: Date): Verdict {
  const subject = describeRef(refOf(seed));
  const silence = silenceOf(seed, leases, now);
  if (silence) {
    const remedy =
      `In its seed cluster, see kubectl -n ${NAMESPACE} logs deployment/gardenlet: it must run, reach the garden, and ` +
      "have a certificate that is still valid.";
    // Nobody updates the Seed's other conditions now, so they are not shown.
    return { subject, state: "broken", detail: `its gardenlet is silent: ${silence}`, remedy };
  }
  const { conditions = [], lastOperation: { state = "", description } = {} } = seed.status ?? {};
  const faults = [
    ...(seed.metadata.annotations?.[EMERGENCY_STOP] === "true"
      ? [`it reconciles no Shoot, because of its annotation ${EMERGENCY_STOP}`]
      : []),
    ...(["Error", "Failed"].includes(state) ? [`its last operation ended with ${state}: ${description}`] : []),
    ...conditions
      .filter(({ status }) => status === "False" || status === "Unknown")
      .map(({ type, status, message }) => `${type} is ${status}: ${message}`),
  ];
  if (faults.length === 0) return { subject, state: "ok", detail: "its gardenlet reports" };
  const remedy = `See kubectl describe seed ${seed.metadata.name} in the garden, and its gardenlet's log.`;
  return { subject, state: "degraded", detail: faults.join("; "), remedy };
}

/** `isWatched`: whether Gardener's controller manager runs, which alone notes a silent gardenlet on its Seed. */
export async function checkSeeds(garden: Cluster, isWatched: () => Promise<boolean>): Promise<Verdict[]> {
  const seeds = await garden.list<Seed>(SEED);
  if (!seeds) return [{ subject: "Seeds", state: "unknown", detail: "they are not served" }];
  if (seeds.length === 0) return [{ subject: "Seeds", state: "ok", detail: "none is registered" }];
  const leases = await garden.list<Heartbeat>(SEED_LEASES).catch(ignoring(403));
  const now = garden.clock.now();
  const verdicts = seeds.map((seed) => judgeSeed(seed, leases, now));
  if (leases ?? (await isWatched())) return verdicts;
  const detail = "Groundwork may not read its Lease, and no controller manager keeps its conditions current";
  return verdicts.map((verdict) => (verdict.state === "ok" ? { ...verdict, state: "unknown", detail } : verdict));
}
