// What the Seed's spec expects of its cluster and of the garden, and Gardener does not check before it is too late.
import { lacksIssuer, NEEDS_ISSUER } from "../../../gardener-api/index.ts";
import { valueAt } from "../../../imports/index.ts";
import { ignoring } from "../../../kube/index.ts";
import { ZONE } from "../../../manifests/index.ts";
import { VPA_GROUP } from "../objects/crds.ts";
import type { Settings } from "../settings/index.ts";
import { SPEC } from "../settings/seed.ts";
import { gardenOf, type Context, type Installation } from "./installation.ts";

const NODE = { apiVersion: "v1", kind: "Node", metadataOnly: true, limit: 1, optional: true };

/** Only a warning, because an autoscaler may add a zone's first node. */
async function warnAboutEmptyZones({ imports }: Settings, { cluster, findings }: Context): Promise<void> {
  const seedCluster = cluster("seed");
  const { zones = [], region } = imports.componentConfiguration.seedConfig.spec.provider;
  const nodes = await Promise.all(
    // On Azure, the nodes of the zone 1 have a label such as westeurope-1.
    zones.map((zone) =>
      seedCluster.list({ ...NODE, labelSelector: `${ZONE} in (${zone},${region}-${zone})` }).catch(ignoring(400, 403)),
    ),
  );
  for (const [index, zone] of zones.entries()) {
    if (nodes[index]?.length !== 0) continue;
    findings.warn(
      [...SPEC, "provider", "zones", index],
      `no node of the ${seedCluster.label} has the label ${ZONE}=${zone}, so the control planes that Gardener puts into ` +
        "this zone stay pending. Add such a node, or remove the zone. A Seed that has Shoots cannot drop a zone",
    );
  }
}

async function checkAutoscaler({ imports }: Settings, { cluster, findings }: Context): Promise<void> {
  const path = [...SPEC, "settings", "verticalPodAutoscaler", "enabled"];
  const seedCluster = cluster("seed");
  if (valueAt(imports, path) !== false || (await seedCluster.serves(`${VPA_GROUP}/v1`, "VerticalPodAutoscaler")))
    return;
  findings.error(
    path,
    `is false, but the ${seedCluster.label} has no VerticalPodAutoscaler CRD, so the Seed would never get ready. ` +
      "Remove this setting, or first install an autoscaler of your own",
  );
}

async function checkIssuer({ imports, credentials, hasIssuer }: Settings, context: Context): Promise<void> {
  const { resources = [] } = imports.componentConfiguration.seedConfig.spec;
  const references = [
    ...credentials.map(({ ref, path }) => ({ kind: ref.kind, path })),
    ...resources.map((resource, index) => ({
      kind: valueAt(resource, ["resourceRef", "kind"]),
      path: [...SPEC, "resources", index, "resourceRef"],
    })),
  ].filter(({ kind }) => kind === "WorkloadIdentity");
  if (references.length === 0) return;
  if (!(await lacksIssuer(gardenOf(context), { forecast: context.forecast, isImported: hasIssuer }))) return;
  for (const { path } of references) context.findings.error(path, NEEDS_ISSUER);
}

export async function checkSeedNeeds(
  settings: Settings,
  context: Context,
  { seedClusterIds }: Installation,
): Promise<void> {
  // `render --offline` asks no cluster, so an empty answer says nothing.
  const isOffline = context.forecast && seedClusterIds.uid === undefined;
  const checks = [checkIssuer, ...(isOffline ? [] : [warnAboutEmptyZones, checkAutoscaler])];
  await Promise.all(checks.map((check) => check(settings, context)));
}
