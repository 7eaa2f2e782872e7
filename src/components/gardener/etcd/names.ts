import { DATA_FOLDER_NAME } from "../../../backup-agent/index.ts";
import { configMapRef, type ObjectRef } from "../../../kube/index.ts";
import type { ChainTitles } from "../common/chains.ts";
import { gardenObjectName, NAMESPACE, namespacedRef } from "../common/names.ts";

export const ETCD = gardenObjectName("etcd-main");
export const ETCD_CLIENT_SERVICE = `${ETCD}-client`;
export const ETCD_PEER_SERVICE = `${ETCD}-peer`;
export const ETCD_PORTS = { client: 2379, peer: 2380, probes: 2381 } as const;
export const ETCD_HOST = `${ETCD_CLIENT_SERVICE}.${NAMESPACE}.svc`;
export const ETCD_URL = `https://${ETCD_HOST}:${ETCD_PORTS.client}`;
export const DATA_VOLUME = `main-${gardenObjectName("etcd")}`;
export const DATA_MOUNT = "/var/etcd/data";
export const DATA_FOLDER = `${DATA_MOUNT}/${DATA_FOLDER_NAME}`;
export const MAX_MEMBERS = 3;

/** Each is also a field of `virtualGarden.rotation`. */
export type EtcdChainName = "etcdCA" | "etcdPeerCA";

export const ETCD_CHAIN_TITLES: Record<EtcdChainName, ChainTitles> = {
  etcdCA: { party: "etcd server", ca: "etcd CA", tls: "etcd server certificate", client: "etcd client certificate" },
  etcdPeerCA: { party: "etcd peers", ca: "etcd peer CA", tls: "etcd peer certificate" },
};

/** Each Secret holds its chain's main leaf as `tls.crt` and `tls.key`, and the trusted CAs as `ca.crt`. */
export const ETCD_CHAIN_SECRETS: Record<EtcdChainName, string> = {
  etcdCA: `${ETCD}-server`,
  etcdPeerCA: `${ETCD}-peer`,
};

export const ETCD_CLIENT = gardenObjectName("etcd-client");
export const ETCD_SECRETS = [ETCD_CHAIN_SECRETS.etcdCA, ETCD_CHAIN_SECRETS.etcdPeerCA, ETCD_CLIENT];

export function memberName(ordinal: number): string {
  return `${ETCD}-${ordinal}`;
}

export function memberHost(name: string): string {
  return `${name}.${ETCD_PEER_SERVICE}.${NAMESPACE}.svc`;
}

export function peerUrl(ordinal: number): string {
  return `https://${memberHost(memberName(ordinal))}:${ETCD_PORTS.peer}`;
}

export function claimRef(ordinal: number): ObjectRef {
  return namespacedRef("v1", "PersistentVolumeClaim", `${DATA_VOLUME}-${memberName(ordinal)}`);
}

export const STATEFUL_SET = namespacedRef("apps/v1", "StatefulSet", ETCD);
/** Tells a member without data which cluster to join. `delete` keeps it, and a change of it restarts no pod. */
export const BOOTSTRAP = configMapRef(NAMESPACE, `${ETCD}-bootstrap`);
export const BACKUP = namespacedRef("batch/v1", "CronJob", gardenObjectName("etcd-backup"));
/** The Job with which a run tests the backup. */
export const TEST_BACKUP = `${BACKUP.name}-now`;
export const VERIFY = namespacedRef("batch/v1", "CronJob", gardenObjectName("etcd-verify"));
export const SHIPPER = namespacedRef("apps/v1", "Deployment", gardenObjectName("etcd-shipper"));
/** The shipper serves its status on the pod's loopback address, where only a port-forward reaches it. */
export const SHIPPER_PORT = 2390;
export const DEFRAG = namespacedRef("batch/v1", "CronJob", gardenObjectName("etcd-defrag"));

/** An annotation on the backup CronJob: its `StoredBackup`, as JSON. It outlives a state that is lost or put back. */
export const SETTINGS_MARK = "groundwork/backup";
/** An annotation on the Secrets of the backup and of the shipper: a digest of the last settings that have worked. */
export const PROVEN_MARK = "groundwork/settings-proven";
/** An annotation on the backup CronJob: a digest of its spec and of the encryption key at the last good test backup. */
export const TESTED_MARK = "groundwork/backup-proven";
/**
 * An annotation on a claim: `member` once it has held the data of a voting member, `spare` after a restore has emptied
 * it, and `discard` while its member is being replaced.
 */
export const CLAIM_MARK = "groundwork/etcd-volume";
/**
 * An annotation on the first member's claim and on the bootstrap ConfigMap: the ids of the finished restores, as JSON.
 */
export const RESTORES_MARK = "groundwork/etcd-restores";
/** An annotation on the bootstrap ConfigMap while a restore is half done: its record `Restoring`, as JSON. */
export const RESTORING_MARK = "groundwork/etcd-restoring";
/** An annotation on a claim whose volume may hold a folder of an unfinished restore: that restore's token. */
export const PREPARING_MARK = "groundwork/etcd-preparing";
