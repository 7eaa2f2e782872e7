import { keyFingerprint } from "../../../credentials/index.ts";
import { configMapRef, deploymentRef, type ObjectMeta, type ObjectRef } from "../../../kube/index.ts";
import type { ClusterRef } from "../../../operation/index.ts";
import { NAMESPACE } from "../names.ts";

/** By the value of their `component` label, which for the first three is also the name of the image resource. */
export type Part =
  "etcd" | "kube-apiserver" | "kube-controller-manager" | "etcd-backup" | "etcd-defrag" | "etcd-restore";

const prefixed = (name: string): string => `virtual-garden-${name}`;

export const ETCD = prefixed("etcd-main");
export const ETCD_CLIENT_SERVICE = `${ETCD}-client`;
export const ETCD_PEER_SERVICE = `${ETCD}-peer`;
export const ETCD_PORTS = { client: 2379, peer: 2380, probes: 2381 } as const;
export const ETCD_HOST = `${ETCD_CLIENT_SERVICE}.${NAMESPACE}.svc`;
export const ETCD_URL = `https://${ETCD_HOST}:${ETCD_PORTS.client}`;
export const DATA_VOLUME = `main-${prefixed("etcd")}`;
export const DATA_MOUNT = "/var/etcd/data";
export const DATA_FOLDER = `${DATA_MOUNT}/new.etcd`;
export const MOST_MEMBERS = 3;

export const API_SERVER = prefixed("kube-apiserver");
export const API_SERVER_HOST = `${API_SERVER}.${NAMESPACE}.svc`;
export const SECURE_PORT = 8443;
export const CONTROLLER_MANAGER = prefixed("kube-controller-manager");
export const FRONT_PROXY_USER = "system:kube-aggregator";
export const ADMINISTRATOR = "virtual-garden:admin";

/** A CA with its leaves, by its field in `virtualGarden.rotation`. */
export type ChainName = "serverCA" | "clientCA" | "frontProxyCA" | "etcdCA" | "etcdPeerCA";

/** How reports call each CA, its leaves, and those who hold them. */
export const CHAIN_TITLES: Record<ChainName, { party: string; ca: string; tls: string; client?: string }> = {
  serverCA: { party: "virtual garden", ca: "virtual garden's server CA", tls: "kube-apiserver certificate" },
  clientCA: {
    party: "virtual garden's clients",
    ca: "virtual garden's client CA",
    tls: "kube-controller-manager certificate",
    client: "administrator certificate",
  },
  frontProxyCA: { party: "front proxy", ca: "front-proxy CA", tls: "front-proxy certificate" },
  etcdCA: { party: "etcd server", ca: "etcd CA", tls: "etcd server certificate", client: "etcd client certificate" },
  etcdPeerCA: { party: "etcd peers", ca: "etcd peer CA", tls: "etcd peer certificate" },
};

/** Each holds `tls.crt` and `tls.key` of the chain's main leaf. All but the first also hold its trust, as `ca.crt`. */
export const CHAIN_SECRETS: Record<ChainName, string> = {
  serverCA: API_SERVER,
  clientCA: CONTROLLER_MANAGER,
  frontProxyCA: prefixed("kube-aggregator"),
  etcdCA: `${ETCD}-server`,
  etcdPeerCA: `${ETCD}-peer`,
};
/** Apart from the leaf, so that a wider trust restarts no kube-apiserver. */
export const SERVER_TRUST = `${API_SERVER}-ca`;
/** In the controller manager's Secret: the one client CA that signs, as `<stem>.crt` and `<stem>.key`. */
export const SIGNER_STEM = "signer";
export const ETCD_CLIENT = prefixed("etcd-client");
export const ETCD_SECRETS = [CHAIN_SECRETS.etcdCA, CHAIN_SECRETS.etcdPeerCA, ETCD_CLIENT];
export const SERVICE_ACCOUNT_KEYS = {
  name: prefixed("service-account-key"),
  key: "signing.key",
  accepted: "accepted.pub",
};
export const ENCRYPTION_SECRET = { name: `${API_SERVER}-encryption-config`, key: "encryption-config.yaml" };

/** Also the selector of a workload, so it must never change. */
export function labelsOf(part: Part): Record<string, string> {
  return { app: "virtual-garden", component: part, ...(part === "etcd" && { role: "main" }) };
}

export function selectorOf(part: Part): string {
  return `app=virtual-garden,component=${part}`;
}

export function metadataOf(part: Part, name = prefixed(part)): ObjectMeta {
  return { name, namespace: NAMESPACE, labels: labelsOf(part) };
}

export function memberName(ordinal: number): string {
  return `${ETCD}-${ordinal}`;
}

export function memberHost(name: string): string {
  return `${name}.${ETCD_PEER_SERVICE}.${NAMESPACE}.svc`;
}

export function peerUrl(ordinal: number): string {
  return `https://${memberHost(memberName(ordinal))}:${ETCD_PORTS.peer}`;
}

export function refIn(apiVersion: string, kind: string, name: string): ObjectRef {
  return { apiVersion, kind, namespace: NAMESPACE, name };
}

export function placed(ref: ObjectRef): ClusterRef {
  return { cluster: "runtime", ref };
}

export function claimRef(ordinal: number): ObjectRef {
  return refIn("v1", "PersistentVolumeClaim", `${DATA_VOLUME}-${memberName(ordinal)}`);
}

export const STATEFUL_SET = refIn("apps/v1", "StatefulSet", ETCD);
/** What a member without data starts from. It outlives `delete`, and a change of it restarts nothing. */
export const BOOTSTRAP = configMapRef(NAMESPACE, `${ETCD}-bootstrap`);
export const BACKUP = refIn("batch/v1", "CronJob", prefixed("etcd-backup"));
export const DEFRAG = refIn("batch/v1", "CronJob", prefixed("etcd-defrag"));
export const API_SERVER_DEPLOYMENT = deploymentRef(NAMESPACE, API_SERVER);
export const CONTROLLER_MANAGER_DEPLOYMENT = deploymentRef(NAMESPACE, CONTROLLER_MANAGER);
/** In the garden: what aggregated API servers trust. */
export const PUBLISHED_TRUST = configMapRef("kube-system", "extension-apiserver-authentication");

/** On the kube-apiserver's Deployment, while its pods ask the seed authorizer. */
export const AUTHORIZER_MARK = "groundwork/seed-authorizer";
/** On the backup's CronJob: a digest of the settings and the key with which a snapshot has succeeded. */
export const PROVEN_MARK = "groundwork/backup-proven";
/** On a claim: `member` once a voting member has had its data there, `spare` after a restore, or `discard`. */
export const CLAIM_MARK = "groundwork/etcd-volume";
/** On the first member's claim and the bootstrap ConfigMap: the ids of the restores that are done, as JSON. */
export const RESTORES_MARK = "groundwork/etcd-restores";

/** The step of a backup's Job that fails on another installation's store. */
export const OWNER_STEP = "owner";

export function at(...path: (string | number)[]): (string | number)[] {
  return ["virtualGarden", ...path];
}

/** Token Secrets are named after the key that fills them, so that a former one works until that key goes. */
export function tokenSuffix(key: string): string {
  return `-${keyFingerprint(key).slice(0, 8)}`;
}
