// etcd's JSON gateway. Its 64-bit numbers are text, and it leaves out every zero and false.
import type { V1Secret } from "@kubernetes/client-node";
import { storedPair } from "../../../../credentials/index.ts";
import {
  hasStatus,
  ignoring,
  isTlsRefusal,
  messageOf,
  secretText,
  type ClusterReader,
} from "../../../../kube/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import { ETCD_HOST, ETCD_PORTS, memberName } from "../names.ts";

const HASH_MS = 60_000;

export type Post = <T>(what: string, path: string, body?: object, timeoutMs?: number) => Promise<T>;

export interface ListedMember {
  ID: string;
  /** Absent until the member has started once. */
  name?: string;
  peerURLs: string[];
  isLearner?: boolean;
}

export interface Alarm {
  memberID: string;
  alarm: string;
}

/** What one member reports. */
export interface MemberStatus {
  version: string;
  /** The id under which it runs. */
  id: string;
  /** The id of its cluster, as the backup store names it. */
  clusterId: string;
  leads: boolean;
  /** The member has answered a read that needs a quorum. Only then are `members` and `alarms` filled. */
  serves: boolean;
  revision: number;
  size: number;
  sizeInUse: number;
  members: ListedMember[];
  alarms: Alarm[];
  /**
   * The hash of all its data. It is read only during the alarm CORRUPT. That alarm stops all writes, so hashes can be
   * compared.
   */
  hash?: string;
}

export interface ConnectionFailure {
  reason: string;
  /** One side does not accept the other's certificate. */
  tls: boolean;
}

interface Status {
  header: { cluster_id?: string; member_id: string; revision?: string };
  version: string;
  leader?: string;
  dbSize?: string;
  dbSizeInUse?: string;
  isLearner?: boolean;
  errors?: string[];
}

/** Runs `work` with a port-forward to one member. It uses the same certificate as etcd's other clients. */
export function withMember<T>(
  runtime: Pick<ClusterReader, "withPod">,
  client: Pick<V1Secret, "data"> | undefined,
  ordinal: number,
  work: (post: Post) => Promise<T>,
): Promise<T> {
  const place = { namespace: NAMESPACE, pod: memberName(ordinal), port: ETCD_PORTS.client, serverName: ETCD_HOST };
  return runtime.withPod({ ...place, ca: secretText(client, "ca.crt") ?? "", ...storedPair(client) }, (call) =>
    work((what, path, body = {}, timeoutMs) => call({ what, method: "POST", path: `/v3/${path}`, body }, timeoutMs)),
  );
}

async function hashOf(post: Post): Promise<string> {
  const read = (path: string) => post<{ hash?: number }>("hash its data", `maintenance/${path}`, {}, HASH_MS);
  // The gateway of older releases offers only the hash of the whole file's contents.
  const { hash = 0 } = (await read("hashkv").catch(ignoring(404))) ?? (await read("hash"));
  return String(hash);
}

async function quorumView(
  post: Post,
  { errors = [] }: Status,
): Promise<Pick<MemberStatus, "members" | "alarms" | "hash">> {
  await post("read with a quorum", "kv/range", { key: "Lw==", count_only: true });
  const { members } = await post<{ members: ListedMember[] }>("list the members", "cluster/member/list");
  if (errors.length === 0) return { members, alarms: [] };
  const { alarms = [] } = await post<{ alarms?: Alarm[] }>("list the alarms", "maintenance/alarm", { action: "GET" });
  const isCorrupt = alarms.some(({ alarm }) => alarm === "CORRUPT");
  return { members, alarms, hash: isCorrupt ? await hashOf(post).catch(() => undefined) : undefined };
}

export async function ask(post: Post): Promise<MemberStatus> {
  const status = await post<Status>("read its status", "maintenance/status");
  const { header, version, leader, isLearner, dbSize = 0, dbSizeInUse = 0 } = status;
  const shared = leader && !isLearner ? await quorumView(post, status).catch(() => undefined) : undefined;
  return {
    version: `v${version}`,
    id: header.member_id,
    clusterId: BigInt(header.cluster_id ?? 0)
      .toString(16)
      .padStart(16, "0"),
    leads: leader === header.member_id,
    serves: shared !== undefined,
    revision: Number(header.revision ?? 0),
    size: Number(dbSize),
    sizeInUse: Number(dbSizeInUse),
    ...(shared ?? { members: [], alarms: [] }),
  };
}

/** Throws if Groundwork lacks a permission, because that says nothing about the member. */
export function connectionFailureOf(error: unknown): ConnectionFailure {
  if (hasStatus(error, 403)) throw error;
  return { reason: messageOf(error), tls: error instanceof Error && isTlsRefusal(error.cause) };
}
