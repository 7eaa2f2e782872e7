import type { V1SubjectAccessReviewSpec } from "@kubernetes/client-node";
import { sleep, type Live } from "../../../kube/index.ts";
import { accessReviewEffects, withAccessReview } from "../../../operation/index.ts";
import type { ClusterName, Effect, Permission, Review, Task, TaskWriter } from "../../../operation/index.ts";
import { SEEDS_ROLE } from "../names.ts";
import { RBAC } from "../objects/api-groups.ts";
import { blanketRights } from "../objects/index.ts";
import { clusterBindingRef } from "../observe/confinement.ts";
import { SEEDS_RBAC } from "../observe/former/objects.ts";
import { CORE_VERSION } from "../observe/landscape.ts";
import type { GardenerState } from "../state/index.ts";

/** Gardenlets may have no rights for this long. After 40 seconds, Gardener takes a Seed for lost. */
const DENIAL_MS = 5_000;
const CACHE_MS = 30_000;
const PAUSE_MS = 250;

function heartbeatOf(seed: string): V1SubjectAccessReviewSpec {
  const lease = {
    group: "coordination.k8s.io",
    resource: "leases",
    namespace: "gardener-system-seed-lease",
    name: seed,
  };
  return {
    user: `gardener.cloud:system:seed:${seed}`,
    groups: [SEEDS_ROLE, "system:authenticated"],
    resourceAttributes: { verb: "patch", ...lease },
  };
}

async function isStillAllowed(review: Review, signal: AbortSignal): Promise<boolean> {
  const started = performance.now();
  for (;;) {
    const { allowed, reason = "" } = await review();
    // An API server goes on allowing by a deleted binding until its cache has caught up.
    const stale = allowed && reason.includes(`ClusterRoleBinding "${SEEDS_ROLE}"`);
    if (allowed && !stale) return true;
    if (performance.now() - started > (stale ? CACHE_MS : DENIAL_MS)) return false;
    await sleep(PAUSE_MS, signal);
  }
}

/** Also when the run is being stopped. The binding gets the role's marks, since an earlier run may have deleted it. */
async function restore(writer: TaskWriter, role: Live | undefined): Promise<void> {
  const { labels, annotations } = role?.metadata ?? {};
  for (const object of blanketRights().filter(({ kind }) => !role || kind !== "ClusterRole")) {
    await writer.apply({ ...object, metadata: { ...object.metadata, ...(role && { labels, annotations }) } });
  }
}

function effectsIn(cluster: ClusterName): Effect[] {
  const detail = "put it back, if gardenlets cannot do without";
  const restoring = SEEDS_RBAC.flatMap((ref) =>
    (["create", "change"] as const).map((action) => ({ cluster, ref, action, detail, possible: true })),
  );
  return [
    { cluster, ref: clusterBindingRef(SEEDS_ROLE), action: "delete" },
    ...restoring,
    ...accessReviewEffects(cluster),
  ];
}

function needsIn(cluster: ClusterName): Permission[] {
  const bindings = ["create", "patch", "delete"].map((verb) => ({ verb, resource: "clusterrolebindings" }));
  return [
    { cluster, verb: "list", group: "core.gardener.cloud", resource: "seeds" },
    ...bindings.map((need) => ({ cluster, group: RBAC, name: SEEDS_ROLE, ...need })),
  ];
}

/**
 * Takes the gardenlets' blanket rights away only if the garden then still lets them work. The role stays in the
 * inventory until it is pruned, so a run that is killed here is followed by one that checks again.
 */
export function confineTask(garden: ClusterName): Task<GardenerState> {
  return {
    title: "Check that gardenlets can do without their blanket role",
    effects: effectsIn(garden),
    needs: needsIn(garden),
    run: async (context) => {
      const cluster = context.read(garden);
      const seeds = await cluster.page({ apiVersion: CORE_VERSION, kind: "Seed", limit: 1, metadataOnly: true });
      const seed = seeds.items[0]?.metadata.name;
      if (seed === undefined) return;

      const [role] = SEEDS_RBAC.filter(({ kind }) => kind === "ClusterRole").map((ref) =>
        context.live.get(garden, ref),
      );
      const work = async (review: Review): Promise<void> => {
        const blanket = context.live.get(garden, clusterBindingRef(SEEDS_ROLE));
        try {
          if (blanket) await context.write(garden).delete(blanket);
          if (await isStillAllowed(review, context.signal)) return;
          throw new Error(
            `${cluster.label}: without the role ${SEEDS_ROLE}, the gardenlet of the Seed ${seed} may not renew its Lease, ` +
              "so the role is back in place. Make the garden's kube-apiserver call the seed authorizer's webhook, " +
              "or set rbac.seedAuthorizer.enabled to false.",
          );
        } catch (error) {
          await restore(context.write(garden, { undoing: true }), role);
          throw error;
        }
      };
      await withAccessReview(context, garden, heartbeatOf(seed), work);
    },
  };
}
