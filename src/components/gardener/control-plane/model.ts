import type { ControllerManagerDeployment, Imports } from "../../../../schemas/gardener/types.ts";
import type { EncryptionConfiguration } from "../../../credentials/index.ts";
import type { GardenerVersion } from "../../../gardener-api/index.ts";
import type { ClientMaterial, FieldPath, Image, Input, SecretReference, Supplied } from "../../../imports/index.ts";
import type { ClusterName } from "../../../operation/index.ts";
import type { Resources } from "../common/pods.ts";
import type { Role } from "./names.ts";

export type GardenerInput = Input<Imports>;

/** A program's key in `virtualGarden.credentials`, and in the library's list of images. */
export type ProgramKey = Exclude<
  keyof Imports["virtualGarden"]["credentials"],
  "type" | "audience" | "expirationSeconds"
>;

/** The name of a program's block in the imports. */
export type ProgramBlock = {
  [Field in keyof Imports]-?: Imports[Field] extends { deploymentConfiguration: object } ? Field : never;
}[keyof Imports];

export type ImageReferences = Record<ProgramKey, Image>;

/** How a program authenticates to the garden. With a `user`, that user holds its rights, and not its ServiceAccount. */
export type Access =
  | { type: "inCluster" | "tokenRequest"; user?: undefined }
  /** With `onlyIfInUse`, a program that has no token Secret yet gets an expiring token instead. */
  | { type: "tokenSecret"; user?: undefined; onlyIfInUse?: boolean }
  | { type: "projectedToken"; user: string }
  | { type: "kubeconfig"; kubeconfig: string; user?: string };

/** The settings that every program has. */
export interface ProgramSettings {
  image: Image;
  deployment: ControllerManagerDeployment & { topologyAwareRouting?: boolean };
  /** The imported resources, merged with the defaults. */
  resources: Resources;
  access: Access;
}

export interface Domain {
  /** The path of its block in the imports. */
  path: FieldPath;
  role: "internal-domain" | "default-domain";
  secretName: string;
  domain: string;
  provider: string;
  zone?: string;
  priority?: number;
  /** The inline credentials, in base64. Empty with a `secretRef`. */
  data: Record<string, string>;
  secretRef?: SecretReference;
}

/** The certificates that the imports hold inline, as clean PEM. All but their expiry has been checked. */
export interface InlineCertificates {
  apiServer: { ca?: Supplied; tls?: Supplied };
  admissionController: { ca?: Supplied; tls?: Supplied };
  controllerManager: { tls?: Supplied };
  etcd: ClientMaterial;
}

/** The two things that confine a gardenlet to its Seed. */
export interface Confinement {
  seedAuthorizer: boolean;
  seedRestriction: boolean;
}

export interface ControlPlaneSettings {
  /** The imports, without the fields that Gardener has dropped. */
  imports: Imports;
  version: GardenerVersion;
  allowDowngrade: boolean;
  /** The images, with the registry overrides applied. */
  images: ImageReferences;
  /** The cluster that serves the Gardener API. */
  garden: ClusterName;
  /** The DNS domain of the runtime cluster's Services. */
  clusterDomain: string;

  etcdUrl: string;
  programs: Record<Role, ProgramSettings>;
  seedRestriction: boolean;
  /** What is on only because an adopted installation had it on. `decide` fills this in. */
  adopted?: Confinement;
  domains: Domain[];
  certificates: InlineCertificates;
  /** The imported encryption configuration, whichever form it had. */
  encryption: EncryptionConfiguration | undefined;
  /** The imported workload-identity key, as clean PEM. */
  workloadIdentityKey: string | undefined;
  /** The text of the kubeconfigs with which the API server calls out. */
  webhookKubeconfigs: { audit?: string; validating?: string; mutating?: string };
}

/** The path of a field in a program's `componentConfiguration`. */
export function configurationPath(block: ProgramBlock, ...rest: FieldPath): FieldPath {
  return [block, "componentConfiguration", ...rest];
}
