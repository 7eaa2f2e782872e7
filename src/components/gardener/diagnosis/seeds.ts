import { describeRef, ignoring, refOf, type Cluster, type Live } from "../../../kube/index.ts";
import { staleReason, type Condition, type Verdict } from "../../../operation/index.ts";
import { NAMESPACE } from "../names.ts";
import { SEEDS } from "./api.ts";

export const SEED_LEASES = {
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  namespace: "gardener-system-seed-lease",
};

/** A gardenlet renews its Lease every 2 s, and Gardener gives it up after this long. */
const SILENT_AFTER_MS = 40_000;

interface Seed {
  status?: { conditions?: Condition[]; lastOperation?: { state?: string; description?: string } };
}
type Heartbeat = Live<{ spec?: { renewTime?: string } }>;

/** Without the Leases, Gardener's own judgement of them must do. */
function silenceOf({ metadata, status }: Live<Seed>, leases: Heartbeat[] | undefined, now: Date): string | undefined {
  if (!leases) {
    const ready = status?.conditions?.find(({ type }) => type === "GardenletReady");
    return ready?.status === "True" ? undefined : (ready?.message ?? "it has never reported");
  }
  const renewed = leases.find((lease) => lease.metadata.name === metadata.name)?.spec?.renewTime;
  const lease = describeRef({ ...SEED_LEASES, name: metadata.name });
  if (!renewed) return `it has never renewed ${lease}`;
  const stale = staleReason({ what: "the renewal", at: new Date(renewed), shelfLifeMs: SILENT_AFTER_MS }, now);
  return stale && `it last renewed ${lease}, but ${stale}`;
}

export function judgeSeed(seed: Live<Seed>, leases: Heartbeat[] | undefined, now: Date): Verdict {
  const subject = describeRef(refOf(seed));
  const silence = silenceOf(seed, leases, now);
  if (silence) {
    const remedy =
      `In its seed cluster, see kubectl -n ${NAMESPACE} logs deployment/gardenlet: it must run, reach the garden, and ` +
      "have a certificate that is still valid.";
    // Its other conditions stay as they were, and say nothing.
    return { subject, state: "broken", detail: `its gardenlet is silent: ${silence}`, remedy };
  }
  const { conditions = [], lastOperation: { state = "", description } = {} } = seed.status ?? {};
  const faults = [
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
  const seeds = await garden.list<Seed>(SEEDS);
  if (!seeds) return [{ subject: "Seeds", state: "unknown", detail: "they are not served" }];
  if (seeds.length === 0) return [{ subject: "Seeds", state: "ok", detail: "none is registered" }];
  const leases = await garden.list<Heartbeat>(SEED_LEASES).catch(ignoring(403));
  const now = garden.clock.now();
  const verdicts = seeds.map((seed) => judgeSeed(seed, leases, now));
  if (leases ?? (await isWatched())) return verdicts;
  const detail = "its Lease may not be read, and no controller manager keeps its conditions current";
  return verdicts.map((verdict) => (verdict.state === "ok" ? { ...verdict, state: "unknown", detail } : verdict));
}
