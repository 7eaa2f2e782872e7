import type { V1CertificateSigningRequest, V1Pod } from "@kubernetes/client-node";
import { conditionOf, hasStatus, secretRef, type Live } from "../../../kube/index.ts";
import type { Task, TaskContext, TaskReader } from "../../../operation/index.ts";
import { seedReadiness } from "../decide/readiness.ts";
import { DEPLOYMENT, NAMESPACE, seedRef } from "../names.ts";
import { bootstrapUsers } from "../objects/bootstrap.ts";
import { PODS } from "../observe/index.ts";
import type { Seed } from "../observe/installation.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenletState } from "../state.ts";

/** In request timeouts, so by default half a minute and a quarter of an hour without news. */
const PATIENCE = { signer: 6, seed: 180 };
const UNSIGNED = "its request for a certificate is approved, and nobody signs it";
const REQUESTS = { apiVersion: "certificates.k8s.io/v1", kind: "CertificateSigningRequest" };

async function bootstrapState(garden: TaskReader, seed: string): Promise<string> {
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

/** With the weaker wait, only the Lease shows that the heartbeat is not a former gardenlet's. */
async function beatsSince(garden: TaskReader, seed: string, since: number): Promise<boolean> {
  const ref = {
    apiVersion: "coordination.k8s.io/v1",
    kind: "Lease",
    namespace: "gardener-system-seed-lease",
    name: seed,
  };
  return Date.parse((await garden.get<{ spec?: { renewTime?: string } }>(ref))?.spec?.renewTime ?? "") >= since;
}

async function stateOf(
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
  if (!kubeconfig) return bootstrapState(garden, settings.seed);
  const readiness = seedReadiness(settings, seed, pods);
  if (readiness.state === "failed") throw new Error(`Seed/${settings.seed}: ${readiness.reason}.`);
  if (readiness.state !== "ready") return readiness.reason;
  if (since === undefined) return undefined;
  if (pods.some(({ metadata }) => metadata.deletionTimestamp)) return "old pods are shutting down";
  return (await beatsSince(garden, settings.seed, since)) ? undefined : "it has sent no heartbeat yet";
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
      let last = { state: "", since: 0 };
      await context.waitUntil({ workload: DEPLOYMENT }, async () => {
        const now = await stateOf(settings, state, context, since);
        if (now === undefined) return undefined;
        if (now !== last.state) last = { state: now, since: performance.now() };
        const timeouts = (performance.now() - last.since) / garden.settings.timeoutMs;
        if (now === UNSIGNED && timeouts > PATIENCE.signer) {
          throw new Error(
            `The gardenlet of ${subject} cannot start: ${now}. Let the garden's kube-controller-manager run the controller csrsigning, with a CA that its kube-apiserver trusts for clients.`,
          );
        }
        if (timeouts > PATIENCE.seed) throw new Error(`${subject} does not get ready: ${now}`);
        return `${subject}: ${now}`;
      });
    },
  };
}
