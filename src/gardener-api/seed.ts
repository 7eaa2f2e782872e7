// The Seed, and the two signs that its gardenlet is alive: a condition and a Lease.
import { conditionOf, type Live, type ObjectRef } from "../kube/index.ts";
import { CORE_VERSION } from "./kinds.ts";

/** The fields of a Seed that Groundwork reads. */
export interface Seed {
  spec?: {
    backup?: CredentialsHolder;
    dns?: {
      provider?: CredentialsHolder;
      internal?: CredentialsHolder;
      defaults?: (CredentialsHolder & { domain: string })[];
    };
  };
  status?: {
    observedGeneration?: number;
    clusterIdentity?: string;
    /** The pod and the version of the gardenlet that last reconciled the Seed. */
    gardener?: { name?: string; version?: string };
    lastOperation?: { state?: string; progress?: number; description?: string };
    conditions?: { type: string; status: string; message?: string }[];
  };
}

interface CredentialsHolder {
  credentialsRef?: ObjectRef;
}

export interface SeedLease {
  spec?: { renewTime?: string };
}

export const SEED = { apiVersion: CORE_VERSION, kind: "Seed" };

/** In the garden, each gardenlet renews the Lease with its Seed's name every 2 s. */
export const SEED_LEASES = {
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  namespace: "gardener-system-seed-lease",
};

/** By default, gardener-controller-manager treats a gardenlet as dead when its Lease is older than this. */
export const HEARTBEAT_TIMEOUT_MS = 40_000;

/** The Seed's condition that reflects the gardenlet's Lease. */
export const GARDENLET_READY = "GardenletReady";

/** While this annotation of a Seed is "true", its gardenlet reconciles and deletes no Shoot, and no Shoot is placed on it. */
export const EMERGENCY_STOP = "shoot.gardener.cloud/emergency-stop-reconciliations";

export function seedRef(name: string): ObjectRef {
  return { ...SEED, name };
}

/** The condition stays `True` for a dead gardenlet while gardener-controller-manager is down. The Lease does not. */
export function isGardenletReady(seed: Live<object>): boolean {
  return conditionOf(seed, GARDENLET_READY)?.status === "True";
}

/** The Secrets and WorkloadIdentities that the Seed names for its backups and its DNS. */
export function credentialsRefsOf({ spec }: Seed): ObjectRef[] {
  const { backup, dns } = spec ?? {};
  const holders = [backup, dns?.provider, dns?.internal, ...(dns?.defaults ?? [])];
  return holders.flatMap((holder) => holder?.credentialsRef ?? []);
}
