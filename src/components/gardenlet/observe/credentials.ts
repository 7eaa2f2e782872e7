// The Seed's credentials in the garden: whether the gardenlet has taken them up, and which of them must stay.
import type { V1Secret } from "@kubernetes/client-node";
import { describeRef, hasStatus, refKey, type ClusterReader, type ObjectRef } from "../../../kube/index.ts";
import { checksumOf } from "../../../manifests/index.ts";
import { stableYaml, type ClusterRef } from "../../../operation/index.ts";
import { CORE } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import type { SeedCredentials } from "../settings/seed.ts";
import { gardenOf, type Context } from "./installation.ts";

/** Checksums of the credentials that the gardenlet copies into its cluster. Undefined while one of them does not exist. */
export interface CredentialChecksums {
  live: string | undefined;
  desired: string | undefined;
}

interface SeedSpec {
  backup?: Holder;
  dns?: { provider?: Holder; internal?: Holder; defaults?: Holder[] };
}

interface Holder {
  credentialsRef?: ObjectRef;
}

/** `copied` holds the data of each that comes from a Secret of the seed cluster. */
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

function namedBy({ backup, dns }: SeedSpec = {}): string[] {
  const holders = [backup, dns?.provider, dns?.internal, ...(dns?.defaults ?? [])];
  return holders.flatMap((holder) => (holder?.credentialsRef ? refKey(holder.credentialsRef) : []));
}

/** Those of the Secrets that a Seed other than the `excepted` ones names, or all of them if the garden cannot say. */
export async function sharedWithOtherSeeds(
  garden: ClusterReader,
  excepted: readonly string[],
  secrets: readonly ClusterRef[],
): Promise<ClusterRef[]> {
  if (secrets.length === 0) return [];
  const seeds = await garden
    .list<{ spec?: SeedSpec }>({ apiVersion: CORE, kind: "Seed", watch: false })
    .catch((error: unknown) => (hasStatus(error, 500, 502, 503, 504) ? undefined : Promise.reject(error)));
  const named = seeds?.filter(({ metadata }) => !excepted.includes(metadata.name)).flatMap(({ spec }) => namedBy(spec));
  return secrets.filter(({ ref }) => named?.includes(refKey(ref)) ?? true);
}

/** The Secrets that earlier runs wrote into the garden. */
export function writtenSecrets({ inventory }: Context): ClusterRef[] {
  return inventory.filter(({ cluster, ref }) => cluster === "garden" && ref.kind === "Secret");
}

/** Secrets whose values have left the imports, while a Seed still names them. They become the user's. */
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
