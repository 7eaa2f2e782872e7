// The Seed's credentials in the garden: whether they have changed, and which of them must not be deleted.
import type { V1Secret } from "@kubernetes/client-node";
import { credentialsRefsOf, SEED, type Seed } from "../../../gardener-api/index.ts";
import { describeRef, hasStatus, refKey, type ClusterReader, type ObjectRef } from "../../../kube/index.ts";
import { checksumOf } from "../../../manifests/index.ts";
import { stableYaml, type ClusterRef } from "../../../operation/index.ts";
import type { Settings } from "../settings/index.ts";
import type { SeedCredentials } from "../settings/seed.ts";
import { gardenOf, type Context } from "./installation.ts";

/** Checksums of the credentials that the gardenlet copies into its cluster. Undefined while one of them does not exist. */
export interface CredentialChecksums {
  live: string | undefined;
  desired: string | undefined;
}

/** `copied` holds the data of the credentials that come from a Secret in the seed cluster. */
export async function observeChecksums(
  { credentials }: Settings,
  context: Context,
  copied: ReadonlyMap<SeedCredentials, Record<string, string>>,
): Promise<CredentialChecksums> {
  const relevant = credentials.filter(({ readAtStart }) => readAtStart);
  const live = await Promise.all(
    relevant.map(async ({ ref }) => {
      const found = await gardenOf(context).get<V1Secret & { spec?: object }>(ref);
      // A WorkloadIdentity has a spec in place of data.
      return found && (found.spec ? { spec: stableYaml(found.spec) } : (found.data ?? {}));
    }),
  );
  const desired = relevant.map((one, index) => one.data ?? copied.get(one) ?? live[index]);
  const checksum = (all: typeof live): string | undefined =>
    all.includes(undefined) ? undefined : checksumOf(...all.map((data) => ({ data })));
  return { live: checksum(live), desired: checksum(desired) };
}

/** The Secrets that any Seed except the `excepted` ones names. If the Seeds cannot be listed, all Secrets count. */
export async function sharedWithOtherSeeds(
  garden: ClusterReader,
  excepted: readonly string[],
  secrets: readonly ClusterRef[],
): Promise<ClusterRef[]> {
  if (secrets.length === 0) return [];
  const seeds = await garden
    .list<Seed>({ ...SEED, watch: false })
    .catch((error: unknown) => (hasStatus(error, 500, 502, 503, 504) ? undefined : Promise.reject(error)));
  const named = seeds
    ?.filter(({ metadata }) => !excepted.includes(metadata.name))
    .flatMap(credentialsRefsOf)
    .map(refKey);
  return secrets.filter(({ ref }) => named?.includes(refKey(ref)) ?? true);
}

/** The Secrets that earlier runs wrote into the garden. */
export function writtenSecrets({ inventory }: Context): ClusterRef[] {
  return inventory.filter(({ cluster, ref }) => cluster === "garden" && ref.kind === "Secret");
}

/**
 * The Secrets whose values are no longer in the imports, but that a Seed still names. They are released to the user.
 */
export async function observeStillNamed({ seed, credentials }: Settings, context: Context): Promise<ClusterRef[]> {
  const garden = gardenOf(context);
  const entriesFor = (ref: ObjectRef): SeedCredentials[] =>
    credentials.filter((one) => refKey(one.ref) === refKey(ref));
  const dropped = writtenSecrets(context).filter(({ ref }) => !entriesFor(ref).some(({ filledFrom }) => filledFrom));
  const unnamed = dropped.filter(({ ref }) => entriesFor(ref).length === 0);
  const kept = [
    ...dropped.filter((place) => !unnamed.includes(place)),
    ...(await sharedWithOtherSeeds(garden, [seed], unnamed)),
  ];
  for (const { ref } of kept) {
    context.findings.warn(
      [],
      `${garden.label}: the values of ${describeRef(ref)} are no longer in the imports. The Secret stays, because a ` +
        "Seed may still use it, and Groundwork no longer manages it.",
    );
  }
  return kept;
}
