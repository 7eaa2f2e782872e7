import type { ControllerManagerDeployment, Imports } from "../../../../schemas/gardener/types.ts";
import type { EncryptionConfiguration } from "../../../credentials/index.ts";
import type { ClientMaterial, FieldPath, Image, Input, SecretReference, Supplied } from "../../../imports/index.ts";
import type { ClusterName } from "../../../operation/index.ts";
import type { Role } from "../names.ts";
import type { GardenSettings } from "../virtual-garden/settings/index.ts";
import type { GardenerVersion } from "./versions.ts";

export type GardenerInput = Input<Imports>;

/** The images of the four programs. */
export interface ImageReferences {
  apiServer: Image;
  controllerManager: Image;
  scheduler: Image;
  admissionController: Image;
}

/** How a program authenticates to the garden. With a `user`, that user holds its rights, and not its ServiceAccount. */
export type Access =
  | { type: "inCluster" | "tokenRequest"; user?: undefined }
  /** With `onlyIfInUse`, a program that has no token Secret yet gets an expiring token in its place. */
  | { type: "tokenSecret"; user?: undefined; onlyIfInUse?: boolean }
  | { type: "projectedToken"; user: string }
  | { type: "kubeconfig"; kubeconfig: string; user?: string };

/** What all four programs have. */
export interface Program {
  image: Image;
  deployment: ControllerManagerDeployment & { topologyAwareRouting?: boolean };
  /** The imported ones, laid over the defaults. */
  resources: { requests: Record<string, string>; limits?: Record<string, string> };
  access: Access;
}

export interface Domain {
  /** Of its block in the imports. */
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

export interface Settings {
  /** Without what Gardener has dropped. */
  imports: Imports;
  version: GardenerVersion;
  allowDowngrade: boolean;
  /** After registry overrides. */
  images: ImageReferences;
  /** The cluster that serves the Gardener API. */
  garden: ClusterName;
  /** Of the runtime cluster's Services. */
  clusterDomain: string;
  /** The etcd and the virtual garden that are ours to deploy, if any. */
  deployed: GardenSettings | undefined;
  etcdUrl: string;
  programs: Record<Role, Program>;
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

/** Each program's key in `images` and `virtualGarden.credentials`, and its block in the imports. */
export const PROGRAM_FIELDS = {
  apiserver: { key: "apiServer", block: "gardenerAPIServer" },
  "controller-manager": { key: "controllerManager", block: "gardenerControllerManager" },
  scheduler: { key: "scheduler", block: "gardenerScheduler" },
  "admission-controller": { key: "admissionController", block: "gardenerAdmissionController" },
} as const;

/** The path of a field in a program's `componentConfiguration`. */
export function configurationPath(role: Role, ...rest: FieldPath): FieldPath {
  return [PROGRAM_FIELDS[role].block, "componentConfiguration", ...rest];
}

export function byRole<T>(make: (role: Role) => T): Record<Role, T> {
  return {
    apiserver: make("apiserver"),
    "controller-manager": make("controller-manager"),
    scheduler: make("scheduler"),
    "admission-controller": make("admission-controller"),
  };
}
