// The types of the import `virtualGarden.etcd`.
import type { Imports } from "../../../../schemas/gardener/types.ts";

export type EtcdBlock = NonNullable<Imports["virtualGarden"]["etcd"]>;
export type Backup = Exclude<EtcdBlock["backup"], boolean | undefined>;
export type Store = NonNullable<NonNullable<EtcdBlock["restore"]>["from"]>;
/** After `assessEtcd`, `backup` is the store in effect, which may be the default store. */
export type EtcdImports = Omit<EtcdBlock, "backup"> & { backup?: Backup };
