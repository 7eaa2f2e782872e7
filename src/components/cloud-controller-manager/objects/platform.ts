import type { V1EnvVar, V1Probe, V1Toleration } from "@kubernetes/client-node";
import type { KubeObject } from "../../../kube/index.ts";
import type { Transformation } from "../cloud-config/transformation.ts";

/** The volumes that a pod can have, besides `trusted-ca`, which every main container mounts. */
export type VolumeName = "host-etc-kube" | "cloud-conf" | "merged-cloud-config" | "credentials" | "bound-sa-token";

/** Where a container mounts each volume. */
export type Mounts = Partial<Record<VolumeName, string>>;

export type Environment = Record<string, string | NonNullable<V1EnvVar["valueFrom"]>>;

/** The init container that merges Azure's credentials into the cloud config. */
export interface Injector {
  source: VolumeName;
  input: string;
  output: string;
  flags?: readonly string[];
  /**
   * Copies the file with the API server's URL, for a pod that mounts the merged config in place of the host's
   * directory.
   */
  copiesApiServerUrl?: boolean;
}

/** What the controller and the node manager have in common. */
export interface Program {
  flags: readonly string[];
  env?: Environment;
  mounts: Mounts;
  injector?: Injector;
}

export interface Credentials {
  name: string;
  /** The keys that the provider needs. */
  keys?: readonly string[];
  onlyThoseKeys?: boolean;
  /**
   * The provider reads the Secret through the API. The pod still gets a volume for it, so that a change restarts the
   * pod.
   */
  optionalVolume?: boolean;
}

export interface AdmissionPolicy {
  name: string;
  /** Default: the policy's name. */
  binding?: string;
  resource: "services" | "nodes";
  operations: readonly ("CREATE" | "UPDATE")[];
  /** Limits the policy to the requests of this user. */
  user?: string;
  variables?: Record<string, string>;
  validations: readonly { expression: string; message: string }[];
}

/** The inputs that a platform's objects may depend on. */
export interface PlatformInputs {
  namespace: string;
  featureGates: ReadonlySet<string>;
}

export interface Deployable extends Program {
  tolerations?: readonly V1Toleration[];
  /** With a probe, the secure port stays open. */
  livenessProbe?: V1Probe;
  terminationGracePeriodSeconds?: number;
  nodeManager?: Program;
  /** Service accounts to make in `kube-system`. */
  systemAccounts?: readonly string[];
  /** Roles and their bindings. */
  grants?: readonly (KubeObject | KubeObject[])[];
  policies?: readonly AdmissionPolicy[];
}

/** Everything that differs between the platforms. */
export interface Platform {
  /** As the Infrastructure spells it. */
  type: string;
  /** The prefix of the names of the Deployment, the image and, unless `binary` is set, the program. */
  prefix: string;
  provider: string;
  binary?: string;
  requests: { cpu: string; memory: string };
  transform: Transformation;
  /** The file name for each key of `cloud-conf`. If absent, every key is mounted under its own name. */
  configFiles?: Record<string, string>;
  /** Whether `kube-cloud-config` wins over the user's ConfigMap. */
  prefersManagedConfig?: boolean;
  /**
   * With the feature gate `gate`, the result is also written to `kube-cloud-config`, and `emptySource` replaces a
   * missing cloud config.
   */
  publishesConfig?: { gate: string; emptySource: string };
  credentials?: Credentials;
  /** The inputs that only some platforms depend on. */
  needs: readonly ("infrastructureName" | "featureGates" | "serviceNetwork")[];
  deploys(inputs: PlatformInputs): Deployable;
}
