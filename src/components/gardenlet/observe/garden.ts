// What a gardenlet would meet in the garden, each of which would otherwise be a crash loop.
import type { V1ConfigMap } from "@kubernetes/client-node";
import { formatPath, isVersion, parseYaml, valueAt } from "../../../imports/index.ts";
import { configMapRef, describeRef, refKey, type ClusterReader } from "../../../kube/index.ts";
import { Refusal } from "../../../operation/index.ts";
import { CORE, NAMESPACE, SEED_LABEL, seedRef } from "../names.ts";
import { configurationText } from "../objects/workload.ts";
import type { Settings } from "../settings/index.ts";
import { whySkewed } from "../settings/skew.ts";
import { gardenOf, type Context, type Installation } from "./installation.ts";

const OWNERS = {
  Gardenlet:
    "makes the gardenlet overwrite its own Deployment. Delete that resource, which leaves the Deployment, or stop running Groundwork here",
  ManagedSeed:
    "gives this gardenlet to a parent gardenlet. Change it there; deleting that resource would delete the Seed",
};

/** Someone else keeps this gardenlet, or the Secrets that it would write. */
export async function refuseOtherOwners({ seed, credentials }: Settings, context: Context): Promise<void> {
  const garden = gardenOf(context);
  const resources = Object.entries(OWNERS).map(async ([kind, why]) => {
    const ref = { apiVersion: "seedmanagement.gardener.cloud/v1alpha1", kind, namespace: NAMESPACE, name: seed };
    return (await garden.get(ref)) && `${garden.label}: ${describeRef(ref)} ${why}.`;
  });
  const secrets = credentials
    .filter(({ filledFrom }) => filledFrom)
    .map(async ({ ref, filledFrom }) => {
      const owner = (await garden.get(ref))?.metadata.labels?.[SEED_LABEL] ?? seed;
      return (
        owner !== seed &&
        `${garden.label}: ${describeRef(ref)} is written for the Seed ${owner}. Leave ${filledFrom} out to share it, or name another.`
      );
    });
  const ref = configMapRef(NAMESPACE, "gardenlet-selfupgrade-config");
  const upgrade = context
    .cluster("seed")
    .get(ref)
    .then(
      (live) =>
        live &&
        `${context.cluster("seed").label}: ${describeRef(ref)} would make the gardenlet keep itself from its next start on. Delete it.`,
    );
  const reasons = (await Promise.all([...resources, ...secrets, upgrade])).filter(Boolean);
  if (reasons.length > 0) throw new Refusal(reasons.join("\n"));
}

async function versionObjection({ version }: Settings, garden: ClusterReader): Promise<string | undefined> {
  const info = await garden.get<V1ConfigMap>(configMapRef("gardener-system-public", "gardener-info"));
  const announced = valueAt(parseYaml(info?.data?.gardenerAPIServer ?? ""), ["version"]);
  if (typeof announced !== "string" || !isVersion(announced))
    return "the ConfigMap gardener-system-public/gardener-info does not say the API server's version";
  return whySkewed(version, announced);
}

async function seedObjection(
  settings: Settings,
  garden: ClusterReader,
  { seed, configuration, secrets }: Installation,
): Promise<string | undefined> {
  if (seed && (seed.metadata.deletionTimestamp || configuration === configurationText(settings, secrets)))
    return undefined;
  const { metadata, spec } = settings.imports.componentConfiguration.seedConfig;
  const annotations = { ...seed?.metadata.annotations, ...metadata.annotations };
  // As the gardenlet writes it.
  const dns = { defaults: seed?.spec?.dns?.defaults, ...spec.dns };
  const { apiVersion, kind } = seedRef(metadata.name);
  const object = { apiVersion, kind, metadata: { ...metadata, annotations }, spec: { ...spec, dns } };
  const objection = await garden.objectionTo(object, seed);
  return objection && `it would refuse the Seed: ${objection}`;
}

/** What stands against this gardenlet in the garden, a clause each. */
export async function gardenObjections(
  settings: Settings,
  context: Context,
  installation: Installation,
): Promise<string[]> {
  const garden = gardenOf(context);
  if (!(await garden.serves(CORE, "Seed")))
    return [`it does not serve ${CORE}. Correct its kubeconfig, or deploy the control plane first`];
  const written = new Set(settings.credentials.flatMap(({ ref, filledFrom }) => (filledFrom ? refKey(ref) : [])));
  const missing = settings.credentials.map(async ({ ref, path }) =>
    written.has(refKey(ref)) || (await garden.get(ref))
      ? undefined
      : `${describeRef(ref)} does not exist, and the Seed's ${formatPath(path.slice(3))} names it`,
  );
  const found = await Promise.all([
    versionObjection(settings, garden),
    seedObjection(settings, garden, installation),
    ...missing,
  ]);
  return found.filter((text) => text !== undefined);
}
