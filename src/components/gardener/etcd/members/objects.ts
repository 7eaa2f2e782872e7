import type { V1PersistentVolumeClaimSpec, V1StatefulSet } from "@kubernetes/client-node";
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
  service,
  statefulSet,
  when,
  ZONE,
  type ConfigMap,
  type Flags,
  type Secret,
} from "../../../../manifests/index.ts";
import { chainSecret, type ChainStep } from "../../common/chains.ts";
import { imageAt } from "../../common/images.ts";
import { componentLabels, componentMetadata, VERSION_ANNOTATION } from "../../common/names.ts";
import { gardenPod, programCommand } from "../../common/pods.ts";
import { overZones } from "../../common/zones.ts";
import {
  BOOTSTRAP,
  DATA_FOLDER,
  DATA_MOUNT,
  DATA_VOLUME,
  ETCD,
  ETCD_CHAIN_SECRETS,
  ETCD_CLIENT,
  ETCD_CLIENT_SERVICE,
  ETCD_PEER_SERVICE,
  ETCD_PORTS,
  memberHost,
  memberName,
  peerUrl,
} from "../names.ts";
import type { EtcdSettings } from "../settings.ts";

/** What etcd's objects are built from in one stage, besides the settings. */
export interface EtcdMaterial {
  version: string;
  /** See `MemberZones`. */
  maxSkew: number | undefined;
  etcdCA: ChainStep;
  etcdPeerCA: ChainStep;
}

const SERVER_FILES = "/var/etcd/ssl/server";
const PEER_FILES = "/var/etcd/ssl/peer";
/** A stopping member waits this long, until the Service no longer sends it new connections. */
const DRAIN_SECONDS = 2;

/** With the state `new`, members on empty volumes start an empty cluster. With `existing`, they exit. */
export function bootstrapData(members: readonly number[], state: "new" | "existing"): Record<string, string> {
  const list = members.map((ordinal) => `${memberName(ordinal)}=${peerUrl(ordinal)}`).join(",");
  return { ETCD_INITIAL_CLUSTER: list, ETCD_INITIAL_CLUSTER_STATE: state };
}

export function bootstrapConfigMap(members: readonly number[], state: "new" | "existing"): ConfigMap {
  return configMap(componentMetadata("etcd", BOOTSTRAP.name), bootstrapData(members, state));
}

export function etcdServices({ given }: EtcdSettings): KubeObject[] {
  const selector = componentLabels("etcd");
  const port = (name: "client" | "peer") => [{ name, port: ETCD_PORTS[name], targetPort: ETCD_PORTS[name] }];
  return [
    service(componentMetadata("etcd", ETCD_CLIENT_SERVICE), { selector, ports: port("client") }),
    service(componentMetadata("etcd", ETCD_PEER_SERVICE), {
      selector,
      ports: port("peer"),
      clusterIP: "None",
      publishNotReadyAddresses: true,
    }),
    ...when(given.replicas > 1, disruptionBudget(componentMetadata("etcd", ETCD), selector, { maxUnavailable: 1 })),
  ];
}

export function etcdSecrets({ etcdCA, etcdPeerCA }: EtcdMaterial): Secret[] {
  const { crt, key } = etcdCA.inUse.client ?? {};
  return [
    chainSecret(componentMetadata("etcd", ETCD_CHAIN_SECRETS.etcdCA), etcdCA),
    chainSecret(componentMetadata("etcd", ETCD_CHAIN_SECRETS.etcdPeerCA), etcdPeerCA),
    secret(componentMetadata("etcd", ETCD_CLIENT), { "ca.crt": etcdCA.serving.trust, "tls.crt": crt, "tls.key": key }),
  ];
}

/**
 * The members compare hashes of their data at each start, and then regularly. Hashing at each compaction costs almost
 * nothing. The other regular check holds up writes while it reads all data, so it runs often only in versions that lack
 * the first.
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

/**
 * A run restarts the members itself, in an order that keeps the quorum. `volume` is the claim template, which cannot
 * change.
 */
export function etcdStatefulSet(
  etcd: EtcdSettings,
  { version, maxSkew, etcdCA, etcdPeerCA }: EtcdMaterial,
  { replicas, volume }: { replicas: number; volume: V1PersistentVolumeClaimSpec },
): Manifest<V1StatefulSet> {
  const host = memberHost("$(POD_NAME)");
  const own = ["--name=$(POD_NAME)", `--advertise-client-urls=https://${host}:${ETCD_PORTS.client}`];
  // etcd rereads a renewed certificate by itself, but not its trusted CAs. So only a change of those restarts the pods.
  const authorities = [etcdCA, etcdPeerCA].map(({ serving, inUse }) => ({
    data: { trust: serving.trust, signer: inUse.ca.crt },
  }));
  const container = {
    name: "etcd",
    image: imageAt(etcd.image, version),
    command: [
      ...programCommand("etcd", flagsOf(etcd, version)),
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
      { path: SERVER_FILES, volume: secretVolume(ETCD_CHAIN_SECRETS.etcdCA) },
      { path: PEER_FILES, volume: secretVolume(ETCD_CHAIN_SECRETS.etcdPeerCA) },
    ],
    volumeMounts: [{ name: DATA_VOLUME, mountPath: DATA_MOUNT }],
  };
  return statefulSet({
    metadata: { ...componentMetadata("etcd", ETCD), annotations: { [VERSION_ANNOTATION]: version } },
    matchLabels: componentLabels("etcd"),
    replicas,
    serviceName: ETCD_PEER_SERVICE,
    podManagementPolicy: "Parallel",
    updateStrategy: { type: "OnDelete" },
    persistentVolumeClaimRetentionPolicy: { whenDeleted: "Retain", whenScaled: "Retain" },
    volumeClaimTemplates: [{ metadata: { name: DATA_VOLUME }, spec: volume }],
    pod: gardenPod(etcd.pods, {
      annotations: {
        "checksum/authorities": checksumOf(...authorities),
        // The garden is down while its only member moves. Three members have a disruption budget instead.
        ...(etcd.given.replicas === 1 && { "cluster-autoscaler.kubernetes.io/safe-to-evict": "false" }),
      },
      affinity: apartFrom(componentLabels("etcd"), { preferred: [HOST, ZONE] }),
      topologySpreadConstraints: maxSkew ? [overZones(maxSkew)] : undefined,
      containers: [container],
    }),
  });
}
