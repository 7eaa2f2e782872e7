import { CORE_VERSION } from "../../../gardener-api/index.ts";
import type { ClusterReader, Live } from "../../../kube/index.ts";

export type SeedShoot = Live<{ spec?: { dns?: { domain?: string } } }>;

/** The Shoots that Gardener counts as the Seed's. A Shoot that is moving belongs to two Seeds. */
export async function shootsOn(garden: ClusterReader, seed: string): Promise<SeedShoot[]> {
  const lists = await Promise.all(
    ["spec", "status"].map((part) =>
      garden.list({ apiVersion: CORE_VERSION, kind: "Shoot", fieldSelector: `${part}.seedName=${seed}`, watch: false }),
    ),
  );
  return lists.flatMap((shoots) => shoots ?? []);
}

export function hasNameIn({ spec }: SeedShoot, domain: string): boolean {
  return spec?.dns?.domain?.endsWith(`.${domain}`) ?? false;
}
