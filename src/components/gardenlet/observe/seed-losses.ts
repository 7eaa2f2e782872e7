// What the gardenlet deletes together with its Seed: the Seed's bucket, and its CRDs with every object of those kinds.
import type { V1CustomResourceDefinition } from "@kubernetes/client-node";
import { CORE_VERSION, type Seed } from "../../../gardener-api/index.ts";
import { describeRef, installationOf, listSome, refOf, type ClusterReader, type Live } from "../../../kube/index.ts";
import { Refusal, type Leaving, type Loss } from "../../../operation/index.ts";
import { ABANDON } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import { gardenOf, type Context } from "./installation.ts";
import { CRD, ownCrds } from "./seed-cluster.ts";

const GARDENLET_MANAGER = "gardenlet";
const RESOURCE_MANAGER_LABEL = "resources.gardener.cloud/managed-by";

async function objectsOfCrd(cluster: ClusterReader, name: string): Promise<Live[]> {
  const { spec } = (await cluster.get<V1CustomResourceDefinition>({ ...CRD, name })) ?? {};
  const version = spec?.versions.find(({ served }) => served);
  if (!spec || !version) return [];
  const query = { apiVersion: `${spec.group}/${version.name}`, kind: spec.names.kind, metadataOnly: true };
  return (await cluster.list(query)) ?? [];
}

/**
 * Whether a new Seed would bring the object back: the gardenlet or its resource manager wrote it, or one of their
 * objects owns it. A namespace or a scope proves nothing, because users write there too.
 */
function isSeedsOwn(live: Live, byUid: ReadonlyMap<string, Live>, seen: readonly Live[] = []): boolean {
  const { labels = {}, managedFields = [], ownerReferences = [] } = live.metadata;
  if (RESOURCE_MANAGER_LABEL in labels || live.kind === "VerticalPodAutoscalerCheckpoint") return true;
  if (managedFields.some(({ manager, subresource }) => manager === GARDENLET_MANAGER && !subresource)) return true;
  return ownerReferences.some(({ uid }) => {
    const owner = byUid.get(uid);
    return owner !== undefined && !seen.includes(owner) && isSeedsOwn(owner, byUid, [...seen, live]);
  });
}

/** Refuses if another installation of ours needs one of the objects. */
async function lostWithCrds(settings: Settings, cluster: ClusterReader, leaving: Leaving | undefined): Promise<Loss[]> {
  const all = (await Promise.all(ownCrds(settings).map((name) => objectsOfCrd(cluster, name)))).flat();
  const needed = all.filter((live) => {
    const installation = installationOf(live);
    return installation !== undefined && !leaving?.installations.includes(installation);
  });
  if (needed.length > 0) {
    const names = needed.map((live) => describeRef(refOf(live)));
    throw new Refusal(
      `${cluster.label}: deleting the Seed would delete its CRDs, and with them ${listSome(names, 3)}. Delete those objects first, or ${ABANDON}.`,
    );
  }
  const byUid = new Map(all.map((live) => [live.metadata.uid, live]));
  const objects = all.filter(
    (live) => installationOf(live) === undefined && !live.metadata.deletionTimestamp && !isSeedsOwn(live, byUid),
  );
  const text =
    `Deleting the Seed ${settings.seed} would delete its CRDs in the ${cluster.label}. These objects would be deleted ` +
    "with them, and do not come from the Seed's gardenlet:";
  return objects.length > 0 ? [{ text, objects }] : [];
}

async function lostWithBucket(garden: ClusterReader, { metadata, spec }: Live<Seed>): Promise<Loss[]> {
  if (!spec?.backup) return [];
  const bucket = await garden.get({ apiVersion: CORE_VERSION, kind: "BackupBucket", name: metadata.uid });
  if (bucket?.metadata.deletionTimestamp || (!bucket && metadata.deletionTimestamp)) return [];
  const text =
    `Deleting the Seed ${metadata.name} would delete its BackupBucket ${metadata.uid}: the whole bucket at the cloud ` +
    "provider, with every file that is still in it.";
  return [{ text, subject: metadata.uid }];
}

export async function lossesWithSeed(
  settings: Settings,
  context: Context,
  { seed, leaving }: { seed: Live<Seed>; leaving: Leaving | undefined },
): Promise<Loss[]> {
  const losses = await Promise.all([
    lostWithBucket(gardenOf(context), seed),
    lostWithCrds(settings, context.cluster("seed"), leaving),
  ]);
  return losses.flat();
}
