import { ignoring, type ClusterReader } from "../../../kube/index.ts";
import type { Evidence } from "../../../operation/index.ts";
import { SEED_LEASES } from "../names.ts";

/** After this time, gardener-controller-manager by default gives a gardenlet up. */
const SHELF_LIFE_MS = 40_000;

/** The Seed's conditions stay as they are while gardener-controller-manager is down. Only the Lease is fresh evidence. */
export async function observeHeartbeat(garden: ClusterReader, seed: string): Promise<Evidence> {
  // A list and not a `get`, so that it can be left unwatched: the Lease changes every few seconds.
  const query = { ...SEED_LEASES, fieldSelector: `metadata.name=${seed}`, watch: false, optional: true };
  const leases = await garden.list<{ spec?: { renewTime?: string } }>(query).catch(ignoring(403));
  const renewTime = leases?.[0]?.spec?.renewTime;
  return {
    what: "the gardenlet's last heartbeat",
    at: renewTime === undefined ? undefined : new Date(renewTime),
    shelfLifeMs: SHELF_LIFE_MS,
    remedy: leases
      ? "See the gardenlet's log."
      : `Allow this user to list Leases in the garden's namespace ${SEED_LEASES.namespace}.`,
  };
}
