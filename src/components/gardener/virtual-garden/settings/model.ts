import type { Imports } from "../../../../../schemas/gardener/types.ts";
import type { Image } from "../../../../imports/index.ts";

type Block = Imports["virtualGarden"];
export type EtcdBlock = NonNullable<Block["etcd"]>;
export type Backup = Exclude<EtcdBlock["backup"], boolean | undefined>;
/** In `decide`, `backup` is the store in effect, which may be the default one. */
export type EtcdImports = Omit<EtcdBlock, "backup"> & { backup?: Backup };
export type KubeImports = NonNullable<Block["kubeAPIServer"]>;
export type Store = Pick<Backup, "persistentVolumeClaim" | "remote" | "secretRef">;
export type JwtIssuer = NonNullable<NonNullable<KubeImports["authentication"]>["jwt"]>[number];

export interface Resources {
  requests: Record<string, string>;
  limits?: Record<string, string>;
}

/** An image without a tag or digest is the published one, and gets the version as its tag. */
export interface Program {
  image: Image;
  resources: Resources;
}

export interface EtcdSettings extends Program {
  given: EtcdImports;
  /** The imports say `backup: false`. */
  backupOff: boolean;
  /** Undefined unless the imports or the descriptor ask for one. */
  version: string | undefined;
  quotaBytes: number;
  rclone: Image;
}

export interface KubernetesSettings {
  given: KubeImports;
  version: string | undefined;
  apiServer: Program;
  controllerManager: Program;
  /** `service.address`, taken apart. */
  address?: { host: string; port?: number };
  jwt: JwtIssuer[];
  serviceAccountKey: string | undefined;
}

/** What Groundwork deploys below Gardener. At least one of the two parts is there. */
export interface GardenSettings {
  imports: Imports;
  clusterDomain: string;
  etcd?: EtcdSettings;
  kubernetes?: KubernetesSettings;
}
