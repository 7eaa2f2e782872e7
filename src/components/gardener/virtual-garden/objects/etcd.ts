import type { V1PersistentVolumeClaim, V1PersistentVolumeClaimSpec, V1StatefulSet } from "@kubernetes/client-node";
import gte from "semver/functions/gte.js";
import type { KubeObject, Manifest } from "../../../../kube/index.ts";
import {
  apartFrom,
  checksumOf,
  configMap,
  disruptionBudget,
  HOST,
  httpProbe,
  secret,
  secretVolume,
} from "../../../../manifests/index.ts";
import {
  service,
  statefulSet,
  when,
  ZONE,
  type ConfigMap,
  type Flags,
  type Secret,
} from "../../../../manifests/index.ts";
import { VERSION_ANNOTATION } from "../../names.ts";
import {
  BOOTSTRAP,
  CHAIN_SECRETS,
  claimRef,
  DATA_FOLDER,
  DATA_MOUNT,
  DATA_VOLUME,
  ETCD,
  ETCD_CLIENT,
} from "../names.ts";
import {
  ETCD_CLIENT_SERVICE,
  ETCD_PEER_SERVICE,
  ETCD_PORTS,
  labelsOf,
  memberHost,
  memberName,
  metadataOf,
  peerUrl,
} from "../names.ts";
import { imageAt, type EtcdSettings, type GardenSettings } from "../settings/index.ts";
import { chainSecret, type EtcdMaterial } from "./material.ts";
import { command, gardenPod } from "./pod.ts";

const SERVER_FILES = "/var/etcd/ssl/server";
const PEER_FILES = "/var/etcd/ssl/peer";
/** Until the Service no longer sends new connections to a member that is about to stop. */
const DRAIN_SECONDS = 2;

/** Under `new`, members on empty volumes would found an empty cluster; under `existing` they exit. */
export function bootstrapData(members: readonly number[], state: "new" | "existing"): Record<string, string> {
  const list = members.map((ordinal) => `${memberName(ordinal)}=${peerUrl(ordinal)}`).join(",");
  return { ETCD_INITIAL_CLUSTER: list, ETCD_INITIAL_CLUSTER_STATE: state };
}

export function bootstrap(members: readonly number[], state: "new" | "existing"): ConfigMap {
  return configMap(metadataOf("etcd", BOOTSTRAP.name), bootstrapData(members, state));
}

export function etcdServices({ given }: EtcdSettings): KubeObject[] {
  const selector = labelsOf("etcd");
  const port = (name: "client" | "peer") => [{ name, port: ETCD_PORTS[name], targetPort: ETCD_PORTS[name] }];
  return [
    service(metadataOf("etcd", ETCD_CLIENT_SERVICE), { selector, ports: port("client") }),
    service(metadataOf("etcd", ETCD_PEER_SERVICE), {
      selector,
      ports: port("peer"),
      clusterIP: "None",
      publishNotReadyAddresses: true,
    }),
    ...when(given.replicas > 1, disruptionBudget(metadataOf("etcd", ETCD), selector, { maxUnavailable: 1 })),
  ];
}

export function etcdSecrets({ etcdCA, etcdPeerCA }: EtcdMaterial): Secret[] {
  const { crt, key } = etcdCA.inUse.client ?? {};
  return [
    chainSecret("etcd", "etcdCA", etcdCA),
    chainSecret("etcd", "etcdPeerCA", etcdPeerCA),
    secret(metadataOf("etcd", ETCD_CLIENT), { "ca.crt": etcdCA.serving.trust, "tls.crt": crt, "tls.key": key }),
  ];
}

export function claimSpec({ given: { storage, storageClassName } }: EtcdSettings): V1PersistentVolumeClaimSpec {
  return {
    accessModes: ["ReadWriteOnce"],
    resources: { requests: { storage } },
    ...(storageClassName && { storageClassName }),
  };
}

export function claim(
  name: string,
  part: "etcd" | "etcd-backup",
  spec: V1PersistentVolumeClaimSpec,
): Manifest<V1PersistentVolumeClaim> {
  return { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: metadataOf(part, name), spec };
}

export function firstClaim(etcd: EtcdSettings): Manifest<V1PersistentVolumeClaim> {
  return claim(claimRef(0).name, "etcd", claimSpec(etcd));
}

/**
 * The members compare hashes of their data at each start, and then regularly. Hashing at each compaction costs almost
 * nothing. The other regular check holds up writes while it reads all data, so it runs often only where it is alone.
 */
function corruptionChecks(version: string): Flags {
  if (gte(version, "3.6.0"))
    return { "feature-gates": "InitialCorruptCheck=true,CompactHashCheck=true", "corrupt-check-time": "1h" };
  const atCompaction = gte(version, "3.5.5");
  return {
    "experimental-initial-corrupt-check": true,
    ...(atCompaction && { "experimental-compact-hash-check-enabled": true }),
    "experimental-corrupt-check-time": atCompaction ? "1h" : "5m",
  };
}

function flagsOf({ quotaBytes }: EtcdSettings, version: string): Flags {
  const tls = (prefix: string, folder: string): Flags => ({
    [`${prefix}cert-file`]: `${folder}/tls.crt`,
    [`${prefix}key-file`]: `${folder}/tls.key`,
    [`${prefix}trusted-ca-file`]: `${folder}/ca.crt`,
    [`${prefix}client-cert-auth`]: true,
  });
  const experimental = gte(version, "3.6.0") ? "" : "experimental-";
  return {
    "data-dir": DATA_FOLDER,
    "listen-client-urls": `https://0.0.0.0:${ETCD_PORTS.client}`,
    "listen-peer-urls": `https://0.0.0.0:${ETCD_PORTS.peer}`,
    "listen-metrics-urls": `http://0.0.0.0:${ETCD_PORTS.probes}`,
    ...tls("", SERVER_FILES),
    ...tls("peer-", PEER_FILES),
    // etcd would look a peer's address up in DNS, which fails for fresh pods. The peer CA signs nothing else.
    [`${experimental}peer-skip-client-san-verification`]: true,
    [`${experimental}watch-progress-notify-interval`]: "5s",
    ...corruptionChecks(version),
    "quota-backend-bytes": quotaBytes,
    "auto-compaction-mode": "periodic",
    "auto-compaction-retention": "30m",
    "snapshot-count": 10_000,
    "pre-vote": true,
    logger: "zap",
  };
}

/** A run restarts the members itself, in an order that keeps the quorum. `volume` is the claim template, which cannot change. */
export function etcdStatefulSet(
  settings: GardenSettings,
  etcd: EtcdSettings,
  { version, etcdCA, etcdPeerCA }: EtcdMaterial,
  { replicas, volume }: { replicas: number; volume: V1PersistentVolumeClaimSpec },
): Manifest<V1StatefulSet> {
  const host = memberHost("$(POD_NAME)");
  const own = ["--name=$(POD_NAME)", `--advertise-client-urls=https://${host}:${ETCD_PORTS.client}`];
  // etcd rereads a renewed leaf by itself, but not whom it trusts.
  const authorities = [etcdCA, etcdPeerCA].map(({ serving, inUse }) => ({
    data: { trust: serving.trust, signer: inUse.ca.crt },
  }));
  const container = {
    name: "etcd",
    image: imageAt(etcd.image, version),
    command: [
      ...command("etcd", flagsOf(etcd, version)),
      ...own,
      `--initial-advertise-peer-urls=https://${host}:${ETCD_PORTS.peer}`,
    ],
    env: [{ name: "POD_NAME", valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "metadata.name" } } }],
    envFrom: [{ configMapRef: { name: BOOTSTRAP.name } }],
    resources: etcd.resources,
    // A liveness probe could kill a long defragmentation.
    readinessProbe: httpProbe(gte(version, "3.5.11") ? "/readyz" : "/health", ETCD_PORTS.probes, {
      periodSeconds: 2,
      timeoutSeconds: 5,
      failureThreshold: 5,
    }),
    lifecycle: { preStop: { sleep: { seconds: DRAIN_SECONDS } } },
    mounts: [
      { path: SERVER_FILES, volume: secretVolume(CHAIN_SECRETS.etcdCA) },
      { path: PEER_FILES, volume: secretVolume(CHAIN_SECRETS.etcdPeerCA) },
    ],
    volumeMounts: [{ name: DATA_VOLUME, mountPath: DATA_MOUNT }],
  };
  return statefulSet({
    metadata: { ...metadataOf("etcd", ETCD), annotations: { [VERSION_ANNOTATION]: version } },
    matchLabels: labelsOf("etcd"),
    replicas,
    serviceName: ETCD_PEER_SERVICE,
    podManagementPolicy: "Parallel",
    updateStrategy: { type: "OnDelete" },
    persistentVolumeClaimRetentionPolicy: { whenDeleted: "Retain", whenScaled: "Retain" },
    volumeClaimTemplates: [{ metadata: { name: DATA_VOLUME }, spec: volume }],
    pod: gardenPod(settings, {
      annotations: { "checksum/authorities": checksumOf(...authorities) },
      affinity: apartFrom(labelsOf("etcd"), { preferred: [HOST, ZONE] }),
      containers: [container],
    }),
  });
}
