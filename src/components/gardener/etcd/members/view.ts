import type { V1ConfigMap, V1PersistentVolumeClaim, V1Pod, V1Secret, V1StatefulSet } from "@kubernetes/client-node";
import {
  allNamed,
  hasNoNode,
  hasNoRoom,
  isOnSilentNode,
  isServing,
  secretRef,
  type ClusterReader,
  type Live,
} from "../../../../kube/index.ts";
import { componentSelector, NAMESPACE } from "../../common/names.ts";
import {
  BOOTSTRAP,
  CLAIM_MARK,
  claimRef,
  ETCD_CLIENT,
  MAX_MEMBERS,
  memberName,
  peerUrl,
  STATEFUL_SET,
} from "../names.ts";
import {
  ask,
  connectionFailureOf,
  withMember,
  type Alarm,
  type ConnectionFailure,
  type ListedMember,
  type MemberStatus,
} from "./gateway.ts";
import { volumeFaultOf, type VolumeFault } from "./volumes.ts";

export interface PodState {
  ready: boolean;
  running: boolean;
  /** Its container has ended, and waits to start again. */
  crashing: boolean;
  /** The pod was not made from the StatefulSet's current template. */
  outdated: boolean;
}

/** One of the three ordinals, whether or not etcd has a member there. */
export interface Member {
  ordinal: number;
  /** Also absent while the pod is being deleted. */
  pod?: PodState;
  /** Also absent while the claim is being deleted. */
  claim?: { mark: string | undefined };
  /** Set if a new pod would not find the data that the current pod has. */
  volumeFault?: VolumeFault;
  /** Its pod is on a node that is down, or no node is left on which its volume can be used. */
  isStranded?: boolean;
  /** Its pod waits for a node with enough CPU and memory. */
  lacksRoom?: boolean;
  /** Its entry in etcd's list of members. */
  listed?: ListedMember;
  answer?: MemberStatus;
  /** Why it has not answered, although its container runs. */
  silence?: ConnectionFailure;
  /** Its log proves that its volume holds no data. */
  isEmpty?: boolean;
  /** Its pod runs, or has crashed, under an id that etcd does not have. Its volume holds that id, so it can never join. */
  isRemoved?: boolean;
}

export interface EtcdView {
  /** Undefined without a StatefulSet, and while its controller has yet to see a change. */
  replicas: number | undefined;
  /** What the bootstrap ConfigMap says. */
  bootstrap: { state: string | undefined; members: number[] };
  members: Member[];
  alarms: Alarm[];
}

export interface EtcdObjects {
  statefulSet: Live<V1StatefulSet> | undefined;
  bootstrap: Live<V1ConfigMap> | undefined;
  client: Live<V1Secret> | undefined;
  /** By ordinal. */
  claims: (Live<V1PersistentVolumeClaim> | undefined)[];
  pods: (Live<V1Pod> | undefined)[];
}

export const ORDINALS = Array.from({ length: MAX_MEMBERS }, (_, ordinal) => ordinal);

export async function readEtcdObjects(runtime: ClusterReader): Promise<EtcdObjects> {
  const query = { apiVersion: "v1", kind: "Pod", namespace: NAMESPACE, labelSelector: componentSelector("etcd") };
  const { pods = [], ...objects } = await allNamed({
    statefulSet: runtime.get<V1StatefulSet>(STATEFUL_SET),
    bootstrap: runtime.get<V1ConfigMap>(BOOTSTRAP),
    client: runtime.get<V1Secret>(secretRef(NAMESPACE, ETCD_CLIENT)),
    claims: Promise.all(ORDINALS.map((ordinal) => runtime.get<V1PersistentVolumeClaim>(claimRef(ordinal)))),
    pods: runtime.list<V1Pod>({ ...query, watch: false }),
  });
  return {
    ...objects,
    pods: ORDINALS.map((ordinal) => pods.find(({ metadata }) => metadata.name === memberName(ordinal))),
  };
}

function stateOf(pod: Live<V1Pod> | undefined, revision: string | undefined): PodState | undefined {
  if (!pod || pod.metadata.deletionTimestamp) return undefined;
  const { state, lastState } = pod.status?.containerStatuses?.find(({ name }) => name === "etcd") ?? {};
  const running = state?.running !== undefined;
  return {
    ready: isServing(pod),
    running,
    crashing: !running && (state?.terminated ?? lastState?.terminated) !== undefined,
    outdated: pod.metadata.labels?.["controller-revision-hash"] !== revision,
  };
}

function isStrandedPod(pod: Live<V1Pod> | undefined): boolean {
  return pod !== undefined && (isOnSilentNode(pod) || hasNoNode(pod));
}

/** Asks every member whose container runs. */
export async function viewOf(runtime: ClusterReader, objects: EtcdObjects): Promise<EtcdView> {
  const { statefulSet, bootstrap, client, claims, pods } = objects;
  const members = await Promise.all(
    ORDINALS.map(async (ordinal): Promise<Member> => {
      const pod = stateOf(pods[ordinal], statefulSet?.status?.updateRevision);
      const { metadata } = claims[ordinal] ?? {};
      const claim = metadata && !metadata.deletionTimestamp ? { mark: metadata.annotations?.[CLAIM_MARK] } : undefined;
      const isStranded = isStrandedPod(pods[ordinal]);
      const volumeFault = volumeFaultOf(claims[ordinal], pods[ordinal]);
      const member = { ordinal, pod, claim, isStranded, lacksRoom: hasNoRoom(pods[ordinal]), volumeFault };
      if (!pod?.running) return member;
      if (!client) return { ...member, silence: { reason: `the Secret ${ETCD_CLIENT} does not exist`, tls: false } };
      return withMember(runtime, client, ordinal, ask).then(
        (answer) => ({ ...member, answer }),
        (error: unknown) => ({ ...member, silence: connectionFailureOf(error) }),
      );
    }),
  );
  const { members: list = [], alarms = [] } = members.find(({ answer }) => answer?.serves)?.answer ?? {};
  const { ETCD_INITIAL_CLUSTER: initial = "", ETCD_INITIAL_CLUSTER_STATE: state } = bootstrap?.data ?? {};
  const isSeen = statefulSet && statefulSet.status?.observedGeneration === statefulSet.metadata.generation;
  return {
    replicas: isSeen ? statefulSet.spec?.replicas : undefined,
    bootstrap: { state, members: ORDINALS.filter((ordinal) => initial.includes(peerUrl(ordinal))) },
    members: members.map((member) => ({
      ...member,
      listed: list.find(({ peerURLs }) => peerURLs.includes(peerUrl(member.ordinal))),
      isRemoved: list.length > 0 && member.answer !== undefined && !list.some(({ ID }) => ID === member.answer?.id),
    })),
    alarms,
  };
}

export function hasQuorum({ members }: EtcdView): boolean {
  return members.some(({ answer }) => answer?.serves);
}

/** A member of 3.4 fails its probe for as long as an alarm lasts. */
export function isHealthy({ alarms }: EtcdView, { answer, pod }: Member): boolean {
  return answer?.serves === true && (pod?.ready === true || alarms.length > 0);
}

/** A member with data that cannot run until its node or its zone is back, while the other members serve. */
export function strandedMember({ members }: EtcdView): Member | undefined {
  return members.find(
    ({ listed, isStranded, claim, answer }) => listed && isStranded && claim?.mark === "member" && !answer,
  );
}

/** The ordinals that have a member, by the ConfigMap or else by the claims. This works while etcd does not answer. */
export function recordedMembers({ bootstrap, members }: EtcdView): number[] {
  const marked = members.filter(({ claim }) => claim?.mark === "member").map(({ ordinal }) => ordinal);
  return [bootstrap.members, marked].find(({ length }) => length > 0) ?? [0];
}

/**
 * Whether the quorum is gone, and most members have a new volume in place of theirs. Such a member may hang without
 * ever crashing.
 */
export function hasLostMostVolumes(view: EtcdView): boolean {
  const recorded = recordedMembers(view);
  const emptied = view.members.filter(({ ordinal, claim }) => recorded.includes(ordinal) && claim && !claim.mark);
  const isFormed = view.bootstrap.state === "existing" && recorded.length > 1;
  return isFormed && !hasQuorum(view) && emptied.length * 2 > recorded.length;
}
