import type { V1SubjectAccessReviewSpec } from "@kubernetes/client-node";
import { CORE_GROUP, SEED, SEED_LEASES } from "../../../../gardener-api/index.ts";
import type { Live } from "../../../../kube/index.ts";
import {
  accessReviewEffects,
  withAccessReview,
  type ClusterName,
  type Effect,
  type Permission,
  type Review,
  type Task,
  type TaskContext,
  type TaskWriter,
} from "../../../../operation/index.ts";
import { SEEDS_ROLE } from "../../common/names.ts";
import { RBAC_GROUP } from "../api-groups.ts";
import { clusterBindingRef, clusterRoleRef, SEEDS_RBAC } from "../names.ts";
import { blanketRights } from "../objects/rbac/index.ts";

/** Gardenlets may have no rights for this long. After 40 seconds, Gardener takes a Seed for lost. */
const DENIAL_MS = 5_000;
const CACHE_MS = 30_000;
const PAUSE_MS = 250;
const STALE = "the garden still uses the deleted binding";

function heartbeatOf(seed: string): V1SubjectAccessReviewSpec {
  const lease = {
    group: "coordination.k8s.io",
    resource: "leases",
    namespace: SEED_LEASES.namespace,
    name: seed,
  };
  return {
    user: `gardener.cloud:system:seed:${seed}`,
    groups: [SEEDS_ROLE, "system:authenticated"],
    resourceAttributes: { verb: "patch", ...lease },
  };
}

async function isStillAllowed(context: TaskContext<unknown>, review: Review): Promise<boolean> {
  const patience = { ms: (reason: string) => (reason === STALE ? CACHE_MS : DENIAL_MS) };
  const refusal = await context.waitUntil({ pauseMs: PAUSE_MS, patience }, async () => {
    const { allowed, reason = "" } = await review();
    if (!allowed) return "the garden denies the gardenlet's request";
    // An API server still allows by a deleted binding until its cache has caught up.
    return reason.includes(`ClusterRoleBinding "${SEEDS_ROLE}"`) ? STALE : undefined;
  });
  return refusal === undefined;
}

/**
 * Puts the blanket rights back, even while the run is being stopped. The binding gets the role's labels and
 * annotations, because an earlier run may have deleted the binding.
 */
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
    { cluster, verb: "list", group: CORE_GROUP, resource: "seeds" },
    ...bindings.map((need) => ({ cluster, group: RBAC_GROUP, name: SEEDS_ROLE, ...need })),
  ];
}

/**
 * Takes the gardenlets' blanket rights away only if the garden then still lets them work. The role stays in the
 * inventory until it is pruned, so if a run is killed here, the next run checks again.
 */
export function confineTask(garden: ClusterName): Task<unknown> {
  return {
    title: "Check that gardenlets can do without their blanket role",
    effects: effectsIn(garden),
    needs: needsIn(garden),
    run: async (context) => {
      const cluster = context.read(garden);
      const seeds = await cluster.page({ ...SEED, limit: 1, metadataOnly: true });
      const seed = seeds.items[0]?.metadata.name;
      if (seed === undefined) return;

      const role = context.live.get(garden, clusterRoleRef(SEEDS_ROLE));
      const work = async (review: Review): Promise<void> => {
        const blanket = context.live.get(garden, clusterBindingRef(SEEDS_ROLE));
        try {
          if (blanket) await context.write(garden).delete(blanket);
          if (await isStillAllowed(context, review)) return;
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
