import type { Imports } from "../../../../../schemas/gardener/types.ts";
import type { RotationRequests } from "../../common/chains.ts";
import type { ContainerSettings, PodSettings } from "../../common/pods.ts";

export type KubeApiServerImports = NonNullable<Imports["virtualGarden"]["kubeAPIServer"]>;
export type JwtIssuer = NonNullable<NonNullable<KubeApiServerImports["authentication"]>["jwt"]>[number];

export interface KubeApiServerSettings {
  given: KubeApiServerImports;
  pods: PodSettings;
  clusterDomain: string;
  rotation: RotationRequests;
  /** The import `encryptionKeyRotation.id`, which rotates the encryption keys of both API servers. */
  encryptionRotationId: string | undefined;
  /** Undefined unless the imports or the component descriptor name a version. */
  version: string | undefined;
  apiServer: ContainerSettings;
  controllerManager: ContainerSettings;
  /** The import `service.address`, parsed. */
  address?: { host: string; port?: number };
  jwt: JwtIssuer[];
  serviceAccountKey: string | undefined;
}
