import type { V1Deployment, V1Pod } from "@kubernetes/client-node";
import { allOrErrors, hasStatus } from "../../kube/errors.ts";
import { digestOf, withValueAt } from "../../kube/json.ts";
import { DIGEST } from "../../kube/marks.ts";
import type { KubeObject, Live, Manifest } from "../../kube/objects.ts";
import { filesOf, withFilesRenamed } from "../../kube/workloads/pod-files.ts";
import { isWorkload, podsOf, type Workload } from "../../kube/workloads/pods.ts";
import { keyOf, clusterRefOf } from "../model/changes.ts";
import { objectsOf, type Desired, type LiveObjects, type ClusterRef, type Stage, type Wave } from "../model/plan.ts";
import { REVISIONS_WAVE } from "../state/inventory.ts";
import type { Session } from "../session/session.ts";
import type { LiveCache } from "../session/live-cache.ts";

// Pods of the old revision must be able to restart while a change rolls out, and after it has failed. New pods
// therefore read changed configuration from a copy, `<name>-<hash>`. The object with the plain name is updated after
// the roll-out.

const HASH_DIGITS = 8;
const HASH = new RegExp(`-[0-9a-f]{${HASH_DIGITS}}$`);
const WAITING = "Update the configuration that the old pods read: the roll-out is not complete. Run again.";

/** For each object that pods read under another name: that name, by the object's key. */
type Copies = ReadonlyMap<string, string>;

function isConfiguration({ object, ownership = "owned", configuration }: Desired): boolean {
  return ownership === "owned" && (configuration ?? object.kind === "ConfigMap");
}

function podOf(workload: object | undefined): V1Pod["spec"] {
  return (workload as V1Deployment | undefined)?.spec?.template.spec;
}

function isBeside(one: ClusterRef, other: ClusterRef): boolean {
  return one.cluster === other.cluster && one.ref.namespace === other.ref.namespace;
}

function named(desired: Desired, name: string): Desired {
  return { ...desired, object: withValueAt(desired.object, ["metadata", "name"], name) };
}

function contentOf(object: KubeObject): string {
  const { data = {}, binaryData = {} } = object as { data?: object; binaryData?: object };
  return digestOf([data, binaryData]);
}

/** Whether writing the object would change nothing for pods, or would only undo someone's edit. */
function holdsAlready(live: Live | undefined, { object }: Desired): boolean {
  return !live || contentOf(live) === contentOf(object) || live.metadata.annotations?.[DIGEST] === digestOf(object);
}

/**
 * The name under which pods should read the file. It is their present name if its content stays the same. Otherwise it
 * is the plain name if that object has the right content, or else a new name.
 */
async function nameFor(cache: LiveCache, file: Desired, workloads: readonly Desired[]): Promise<string> {
  const { kind, metadata } = file.object;
  const readers = workloads
    .filter(
      (one) =>
        isBeside(clusterRefOf(one), clusterRefOf(file)) && filesOf(podOf(one.object), kind).includes(metadata.name),
    )
    .flatMap((one) => cache.peek(clusterRefOf(one)) ?? []);
  if (readers.length === 0) return metadata.name;
  const copies = readers
    .flatMap((live) => filesOf(podOf(live), kind))
    .filter((name) => name !== metadata.name && name.replace(HASH, "") === metadata.name);
  for (const name of copies) {
    const live = await cache.get(clusterRefOf(named(file, name)));
    if (live && holdsAlready(live, named(file, name))) return name;
  }
  const hashed = `${metadata.name}-${contentOf(file.object).slice(0, HASH_DIGITS)}`;
  return !copies.includes(hashed) && holdsAlready(cache.peek(clusterRefOf(file)), file) ? metadata.name : hashed;
}

function readingCopies(desired: Desired, copies: Copies): Desired {
  const place = clusterRefOf(desired);
  const pod = isWorkload(desired.object) ? podOf(desired.object) : undefined;
  if (!pod) return named(desired, copies.get(keyOf(place)) ?? place.ref.name);
  const spec = withFilesRenamed(pod, (kind, name) => {
    const ref = { apiVersion: "v1", kind, namespace: place.ref.namespace, name };
    return copies.get(keyOf({ cluster: place.cluster, ref })) ?? name;
  });
  return {
    ...desired,
    object: withValueAt(desired.object as Manifest<V1Deployment>, ["spec", "template", "spec"], spec),
  };
}

/** The stage, changed so that it overwrites no configuration under running pods. The cache has read its objects. */
export async function withRevisions(stage: Stage, cache: LiveCache, preview: LiveObjects): Promise<Stage> {
  const all = async (live: LiveObjects): Promise<Desired[]> =>
    (await Promise.all(stage.waves.map((wave) => objectsOf(wave, live)))).flat();
  const objects = await all(preview);
  const workloads = objects.filter(({ object }) => isWorkload(object));
  const chosen = objects.filter(isConfiguration).map(async (file) => {
    const name = await nameFor(cache, file, workloads);
    if (name === file.object.metadata.name) return [];
    await cache.get(clusterRefOf(named(file, name)));
    return [[keyOf(clusterRefOf(file)), name] as const];
  });
  const copies: Copies = new Map((await allOrErrors(chosen)).flat());
  if (copies.size === 0) return stage;

  const waves = stage.waves.map((wave): Wave => ({
    ...wave,
    objects: async (live) => (await objectsOf(wave, live)).map((desired) => readingCopies(desired, copies)),
  }));
  const originals: Wave = {
    title: "Configuration that no pod reads any more",
    name: REVISIONS_WAVE,
    noWait: { action: "skip", pending: WAITING },
    objects: async (live) => (await all(live)).filter((desired) => copies.has(keyOf(clusterRefOf(desired)))),
  };
  return { ...stage, waves: [...waves, originals] };
}

/** Which of the objects to prune are still read by a pod of these unfinished roll-outs. */
export async function stillRead<T extends ClusterRef>(
  session: Session,
  cache: LiveCache,
  stale: readonly T[],
  rollingOut: readonly ClusterRef[],
): Promise<T[]> {
  const found = rollingOut.map(async (place) => {
    const files = stale.filter((one) => isBeside(one, place) && ["ConfigMap", "Secret"].includes(one.ref.kind));
    const workload = isWorkload(place.ref) ? cache.peek<Workload>(place) : undefined;
    if (!workload || files.length === 0) return [];
    try {
      const pods = (await session.cluster(place.cluster).list<V1Pod>(podsOf(workload))) ?? [];
      return files.filter(({ ref }) => pods.some(({ spec }) => filesOf(spec, ref.kind).includes(ref.name)));
    } catch (error) {
      if (hasStatus(error, 403)) return files;
      throw error;
    }
  });
  return [...new Set((await allOrErrors(found)).flat())];
}
