// Checks of the garden. Each finds a problem that would otherwise make the gardenlet crash in a loop.
import type { V1ConfigMap } from "@kubernetes/client-node";
import { CORE_VERSION, GARDENER_INFO, SEED, SEED_MANAGEMENT_VERSION } from "../../../gardener-api/index.ts";
import { formatPath, isVersion, parseYaml, valueAt } from "../../../imports/index.ts";
import { configMapRef, describeRef, refKey, type ClusterReader } from "../../../kube/index.ts";
import { Refusal } from "../../../operation/index.ts";
import { NAMESPACE, SEED_LABEL } from "../names.ts";
import { configurationText } from "../objects/workload.ts";
import type { Settings } from "../settings/index.ts";
import { skewReason } from "../settings/skew.ts";
import { gardenOf, type Context, type Installation } from "./installation.ts";

const OWNERS = {
  Gardenlet:
    "makes the gardenlet overwrite its own Deployment. Delete that resource (the Deployment stays), or do not manage this gardenlet with Groundwork",
  ManagedSeed:
    "makes a parent gardenlet manage this gardenlet. Make your change in that resource. Do not delete it: that would delete the Seed",
};

/** Refuses if something else manages this gardenlet, or the Secrets that this run would write. */
export async function refuseOtherOwners({ seed, credentials }: Settings, context: Context): Promise<void> {
  const garden = gardenOf(context);
  const resources = Object.entries(OWNERS).map(async ([kind, why]) => {
    const ref = { apiVersion: SEED_MANAGEMENT_VERSION, kind, namespace: NAMESPACE, name: seed };
    return (await garden.get(ref)) && `${garden.label}: ${describeRef(ref)} ${why}.`;
  });
  const secrets = credentials
    .filter(({ filledFrom }) => filledFrom)
    .map(async ({ ref, filledFrom }) => {
      const owner = (await garden.get(ref))?.metadata.labels?.[SEED_LABEL] ?? seed;
      return (
        owner !== seed &&
        `${garden.label}: ${describeRef(ref)} is written for the Seed ${owner}. Remove ${filledFrom} to share that Secret, or name another Secret.`
      );
    });
  const ref = configMapRef(NAMESPACE, "gardenlet-selfupgrade-config");
  const upgrade = context
    .cluster("seed")
    .get(ref)
    .then(
      (live) =>
        live &&
        `${context.cluster("seed").label}: ${describeRef(ref)} would make the gardenlet manage its own Deployment after its next start. Delete that ConfigMap.`,
    );
  const reasons = (await Promise.all([...resources, ...secrets, upgrade])).filter(Boolean);
  if (reasons.length > 0) throw new Refusal(reasons.join("\n"));
}

async function versionObjection({ version }: Settings, garden: ClusterReader): Promise<string | undefined> {
  const { namespace, name, key } = GARDENER_INFO;
  const info = await garden.get<V1ConfigMap>(configMapRef(namespace, name));
  const announced = valueAt(parseYaml(info?.data?.[key] ?? ""), ["version"]);
  if (typeof announced !== "string" || !isVersion(announced))
    return `the ConfigMap ${namespace}/${name} does not give the API server's version`;
  return skewReason(version, announced);
}

async function seedObjection(
  settings: Settings,
  garden: ClusterReader,
  { seed, configuration, secrets }: Installation,
): Promise<string | undefined> {
  if (seed && (seed.metadata.deletionTimestamp || configuration === configurationText(settings, secrets)))
    return undefined;
  // The garden answers with an internal error while the backup's WorkloadIdentity is missing. The caller reports that.
  const identities = settings.credentials.filter(({ ref }) => ref.kind === "WorkloadIdentity");
  if ((await Promise.all(identities.map(({ ref }) => garden.get(ref)))).includes(undefined)) return undefined;
  const { metadata, spec } = settings.imports.componentConfiguration.seedConfig;
  const annotations = { ...seed?.metadata.annotations, ...metadata.annotations };
  // Like the gardenlet, keep the live default domains if the configuration gives none.
  const dns = { defaults: seed?.spec?.dns?.defaults, ...spec.dns };
  const object = { ...SEED, metadata: { ...metadata, annotations }, spec: { ...spec, dns } };
  const objection = await garden.dryRunError(object, seed);
  return objection && `it would refuse the Seed: ${objection}`;
}

/** A reason why this gardenlet would not work with the garden. */
export interface GardenObjection {
  /** One clause. */
  text: string;
  /** No earlier part of the landscape can fix it. */
  stands: boolean;
}

/** The answers that are about the Seed alone. Other answers may depend on the garden's contents. */
const INVALID_SEED = /" is invalid: |cannot be handled as a Seed/;

export async function gardenObjections(
  settings: Settings,
  context: Context,
  installation: Installation,
): Promise<GardenObjection[]> {
  const garden = gardenOf(context);
  const judged = (text: string): GardenObjection => ({
    text,
    stands: !context.forecast || (!context.followsFoundation && INVALID_SEED.test(text)),
  });
  if (!(await garden.serves(CORE_VERSION, "Seed")))
    return [judged(`it does not serve ${CORE_VERSION}. Correct its kubeconfig, or deploy the control plane first`)];
  const written = new Set(settings.credentials.flatMap(({ ref, filledFrom }) => (filledFrom ? refKey(ref) : [])));
  const missing = settings.credentials.map(async ({ ref, path, isProvided }) =>
    written.has(refKey(ref)) || (isProvided && context.forecast) || (await garden.get(ref))
      ? undefined
      : `${describeRef(ref)} does not exist, and the Seed's ${formatPath(path.slice(3))} names it`,
  );
  const found = await Promise.all([
    // The settings have already checked the gardenlet against the version that the control plane is about to get.
    context.followsFoundation ? undefined : versionObjection(settings, garden),
    seedObjection(settings, garden, installation),
    ...missing,
  ]);
  return found.filter((text) => text !== undefined).map(judged);
}
