import type { V1CertificateSigningRequest, V1Pod } from "@kubernetes/client-node";
import { SEED_LEASES, seedRef, type Seed, type SeedLease } from "../../../gardener-api/index.ts";
import { conditionOf, hasStatus, secretRef, type Live } from "../../../kube/index.ts";
import type { Task, TaskContext, TaskReader } from "../../../operation/index.ts";
import { DEPLOYMENT, NAMESPACE } from "../names.ts";
import { bootstrapUsers } from "../objects/bootstrap.ts";
import { PODS } from "../observe/index.ts";
import { seedReadiness } from "../seed-readiness.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenletState } from "../state.ts";

// How long the wait may last without any change.
const SIGNER_PATIENCE_MS = 30_000;
const SEED_PATIENCE_MS = 15 * 60_000;
const UNSIGNED = "its request for a certificate is approved, and nobody signs it";
const REQUESTS = { apiVersion: "certificates.k8s.io/v1", kind: "CertificateSigningRequest" };

async function bootstrapProgress(garden: TaskReader, seed: string): Promise<string> {
  const users = bootstrapUsers(seed);
  const all = await garden
    .list<V1CertificateSigningRequest>(REQUESTS)
    .catch((error: unknown) => (hasStatus(error, 403) ? [] : Promise.reject(error)));
  const ours = all?.filter(({ spec }) => users.includes(spec.username ?? "")) ?? [];
  const [latest] = ours.sort((a, b) =>
    (b.metadata.creationTimestamp ?? "").localeCompare(a.metadata.creationTimestamp ?? ""),
  );
  if (!latest || latest.status?.certificate) return "it has no certificate yet";
  const refusal = conditionOf(latest, "Denied") ?? conditionOf(latest, "Failed");
  if (refusal) return `its request for a certificate has been refused: ${refusal.message}`;
  return conditionOf(latest, "Approved")
    ? UNSIGNED
    : "gardener-controller-manager has not approved its request for a certificate yet";
}

/**
 * Whether the gardenlet has renewed its Lease since that time. With `waitFor: gardenlet`, only the Lease shows that the
 * heartbeat comes from the new pod.
 */
async function hasHeartbeatSince(garden: TaskReader, seed: string, since: number): Promise<boolean> {
  const lease = await garden.get<SeedLease>({ ...SEED_LEASES, name: seed });
  return Date.parse(lease?.spec?.renewTime ?? "") >= since;
}

/** What the run still waits for, or undefined if the Seed is ready. With `since`, it also needs a newer heartbeat. */
async function waitingReason(
  settings: Settings,
  { secrets }: GardenletState,
  { read, refresh }: TaskContext<GardenletState>,
  since: number | undefined,
): Promise<string | undefined> {
  const garden = read("garden");
  const seedCluster = read("seed");
  const [seed, pods = [], kubeconfig] = await Promise.all([
    refresh({ cluster: "garden", ref: seedRef(settings.seed) }) as Promise<Live<Seed> | undefined>,
    seedCluster.list<V1Pod>(PODS),
    refresh({ cluster: "seed", ref: secretRef(NAMESPACE, secrets.kubeconfig) }),
  ]);
  if (!kubeconfig) return bootstrapProgress(garden, settings.seed);
  const readiness = seedReadiness(settings, seed, pods);
  if (readiness.state === "failed") throw new Error(`Seed/${settings.seed}: ${readiness.reason}.`);
  if (readiness.state !== "ready") return readiness.reason;
  if (since === undefined) return undefined;
  if (pods.some(({ metadata }) => metadata.deletionTimestamp)) return "old pods are shutting down";
  return (await hasHeartbeatSince(garden, settings.seed, since)) ? undefined : "it has sent no heartbeat yet";
}

export function awaitSeedTask(settings: Settings, state: GardenletState): Task<GardenletState> {
  const subject = `Seed/${settings.seed}`;
  return {
    title: subject,
    run: async (context) => {
      const garden = context.read("garden");
      const hasRolled = context.live.changes.some(({ ref }) => ref.kind === "Deployment");
      const since = hasRolled && settings.imports.waitFor === "gardenlet" ? garden.clock.now().getTime() : undefined;
      if (!context.wait) return;
      const unsigned = `${subject}: ${UNSIGNED}`;
      const patience = {
        ms: (reason: string) => (reason === unsigned ? SIGNER_PATIENCE_MS : SEED_PATIENCE_MS),
        sinceLastChange: true,
      };
      let reason: string | undefined;
      const stuck = await context.waitUntil({ workload: DEPLOYMENT, patience }, async () => {
        reason = await waitingReason(settings, state, context, since);
        return reason === undefined ? undefined : `${subject}: ${reason}`;
      });
      if (stuck === unsigned) {
        throw new Error(
          `The gardenlet of ${subject} cannot start: ${UNSIGNED}. Let the garden's kube-controller-manager run the controller csrsigning, with a CA that its kube-apiserver trusts for clients.`,
        );
      }
      if (stuck !== undefined) throw new Error(`${subject} does not get ready: ${reason}`);
    },
  };
}
