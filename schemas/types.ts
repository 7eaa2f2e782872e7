// Generated from the JSON schemas by "npm run generate". Do not edit.

/**
 * A Landscaper Target of type `landscaper.gardener.cloud/kubernetes-cluster`.
 */
export interface Target {
  [k: string]: unknown;
}

/**
 * A Secret in the runtime cluster.
 */
export interface SecretRef {
  /**
   * The name of the Secret.
   */
  name: DnsSubdomain;
  /**
   * The namespace of the Secret; the component's own when absent.
   */
  namespace?: DnsLabel;
}

/**
 * The algorithm of newly generated keys; `ECDSA-P256` when absent.
 */
export type KeyAlgorithm = "ECDSA-P256" | "ECDSA-P384" | "RSA-2048" | "RSA-3072" | "RSA-4096" | "RSA" | "ECDSA";

/**
 * A certificate authority: inline, in a Secret, or generated when neither is given.
 */
export interface Ca {
  /**
   * The CA certificate, or a bundle, in PEM.
   */
  crt?: string;
  /**
   * The CA's private key in PEM; an empty string counts as absent.
   */
  key?: string;
  /**
   * A Secret that holds the CA, in place of `crt` and `key`.
   */
  secretRef?: SecretRef;
  /**
   * The lifetime of a generated CA.
   */
  validity?: Duration;
  /**
   * The algorithm of a generated key; `ECDSA-P256` when absent.
   */
  keyAlgorithm?: KeyAlgorithm;
  /**
   * Lets a requested rotation replace the CA in `secretRef`.
   */
  managed?: boolean;
  /**
   * Ignored, so that an exported pair can be pasted back as it is.
   */
  rotated?: boolean;
}

/**
 * A certificate with its key: inline, in a Secret, or issued when neither is given.
 */
export interface Tls {
  /**
   * The certificate in PEM, followed by any intermediates.
   */
  crt?: string;
  /**
   * The certificate's private key in PEM; an empty string counts as absent.
   */
  key?: string;
  /**
   * A Secret with the keys `tls.crt` and `tls.key`, in place of `crt` and `key`.
   */
  secretRef?: SecretRef;
  /**
   * The lifetime of an issued certificate.
   */
  validity?: Duration;
  /**
   * The algorithm of a generated key; `ECDSA-P256` when absent.
   */
  keyAlgorithm?: KeyAlgorithm;
  /**
   * Ignored, so that an exported pair can be pasted back as it is.
   */
  rotated?: boolean;
}

/**
 * A Go duration, such as `90s` or `1h30m`.
 */
export type Duration = string;

/**
 * A Kubernetes quantity, such as `100m` or `256Mi`.
 */
export type Quantity = string;

/**
 * The compute resources of a container.
 */
export interface Resources {
  /**
   * What the container is guaranteed, by resource name.
   */
  requests?: {
    [k: string]: Quantity;
  };
  /**
   * What the container may use at most, by resource name.
   */
  limits?: {
    [k: string]: Quantity;
  };
}

/**
 * The node taints that the pods tolerate.
 *
 * Items: One tolerated taint.
 */
export type Tolerations = {
  /**
   * The taint's key; empty matches every key.
   */
  key?: string;
  /**
   * Whether the value must be equal or the key need only exist.
   */
  operator?: "Equal" | "Exists" | "";
  /**
   * The taint's value.
   */
  value?: string;
  /**
   * The taint's effect; empty matches every effect.
   */
  effect?: "NoSchedule" | "PreferNoSchedule" | "NoExecute" | "";
  /**
   * How long a pod stays on a node with a `NoExecute` taint.
   */
  tolerationSeconds?: number;
}[];

/**
 * Kubernetes labels.
 */
export interface Labels {
  [k: string]: string;
}

/**
 * Kubernetes annotations.
 */
export interface Annotations {
  [k: string]: string;
}

/**
 * A DNS label, such as the name of a namespace.
 */
export type DnsLabel = string;

/**
 * A DNS subdomain, such as the name of a Secret.
 */
export type DnsSubdomain = string;

/**
 * Maps a registry or repository prefix to the one that replaces it in every image; the longest match wins.
 */
export interface RegistryOverrides {
  [k: string]: string;
}

/**
 * The semantic version to deploy; by default the component's version in the descriptor, else the image's tag.
 */
export type Version = string;

/**
 * What is left for a later run, such as the next step of a rotation; empty when all is done.
 */
export type Pending = string[];
