// What the members' storage says about zones.
import type { V1NodeSelectorTerm, V1PersistentVolume, V1StorageClass } from "@kubernetes/client-node";
import { listIfAllowed, type ClusterReader, type Live } from "../../../../kube/index.ts";
import type { EtcdSettings } from "../settings.ts";
import { ORDINALS, type EtcdObjects } from "./view.ts";

const CLASSES = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass" };
const VOLUMES = { apiVersion: "v1", kind: "PersistentVolume" };
const DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class";
const NO_PROVISIONER = "kubernetes.io/no-provisioner";

export interface LiveStorage {
  /**
   * Where a new volume comes to be. `with-pod`: in the zone that the scheduler picks, on a node that meets one of
   * `terms` if they are given. `anywhere`: without regard to the pod. `unknown`: a right is missing. It is not read for
   * an etcd of one member.
   */
  newVolumes: { place: "with-pod"; terms?: V1NodeSelectorTerm[] } | { place: "anywhere" | "unknown" } | undefined;
  /** By ordinal: the nodes that can mount the volume. Undefined if all can, or if it is not known. */
  volumeTerms: (V1NodeSelectorTerm[] | undefined)[];
}

function termsOf(volume: Live<V1PersistentVolume> | undefined): V1NodeSelectorTerm[] | undefined {
  return volume?.spec?.nodeAffinity?.required?.nodeSelectorTerms;
}

async function readNewVolumes(runtime: ClusterReader, name: string | undefined): Promise<LiveStorage["newVolumes"]> {
  const classes = await listIfAllowed<V1StorageClass>(runtime, CLASSES);
  if (!classes) return { place: "unknown" };
  const createdAt = ({ metadata }: Live<object>) => Date.parse(metadata.creationTimestamp ?? "");
  // Of several default classes, Kubernetes takes the newest.
  const used = classes
    .toSorted((one, other) => createdAt(other) - createdAt(one))
    .find(({ metadata }) => (name ? metadata.name === name : metadata.annotations?.[DEFAULT_CLASS] === "true"));
  if (used?.volumeBindingMode !== "WaitForFirstConsumer") return { place: "anywhere" };
  if (used.provisioner !== NO_PROVISIONER) {
    const terms = used.allowedTopologies?.map(({ matchLabelExpressions = [] }) => ({
      matchExpressions: matchLabelExpressions.map((expression) => ({ ...expression, operator: "In" })),
    }));
    return { place: "with-pod", terms };
  }
  const volumes = await listIfAllowed<V1PersistentVolume>(runtime, VOLUMES);
  if (!volumes) return { place: "unknown" };
  const own = volumes.filter(({ spec }) => spec?.storageClassName === used.metadata.name);
  return { place: "with-pod", terms: own.flatMap((volume) => termsOf(volume) ?? {}) };
}

export async function observeStorage(
  runtime: ClusterReader,
  { given }: EtcdSettings,
  { statefulSet, claims }: EtcdObjects,
): Promise<LiveStorage> {
  const template = statefulSet?.spec?.volumeClaimTemplates?.[0]?.spec ?? given;
  const reads = ORDINALS.map(async (ordinal) => {
    const name = claims[ordinal]?.spec?.volumeName;
    if (!name) return undefined;
    const query = { ...VOLUMES, fieldSelector: `metadata.name=${name}` };
    return termsOf((await listIfAllowed<V1PersistentVolume>(runtime, query))?.[0]);
  });
  const [newVolumes, ...volumeTerms] = await Promise.all([
    given.replicas === 1 ? undefined : readNewVolumes(runtime, template.storageClassName),
    ...reads,
  ]);
  return { newVolumes, volumeTerms };
}
