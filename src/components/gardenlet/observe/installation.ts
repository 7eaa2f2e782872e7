import type { V1ConfigMap, V1Deployment } from "@kubernetes/client-node";
import { seedRef, type Seed } from "../../../gardener-api/index.ts";
import { parseImage, parseYaml, plainVersion, valueAt } from "../../../imports/index.ts";
import { configMapRef, installationOf, mainContainer, type ClusterReader, type Live } from "../../../kube/index.ts";
import { Refusal, WrongCluster, type ClusterRef, type ObserveContext } from "../../../operation/index.ts";
import { CONFIG, DEFAULT_SECRETS, DEPLOYMENT, markerRef, NAMESPACE, type Marker } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenletState } from "../state.ts";
import { otherHomeOf, readClusterIds, type ClusterIds } from "./seed-home.ts";

/** The live objects of this gardenlet, whoever installed it. */
export interface Installation {
  deployment: Live<V1Deployment> | undefined;
  /** The configuration file that its pods mount. */
  configuration: string | undefined;
  secrets: GardenletState["secrets"];
  seed: Live<Seed> | undefined;
  marker: Marker | undefined;
  gardenIdentity: string | undefined;
  gardenUid: string | undefined;
  seedClusterIds: ClusterIds;
  /** Set if the Seed belongs to another cluster: that cluster's id. */
  otherHome: string | undefined;
  /** The ConfigMaps of a former installer's Deployment. */
  formerFiles: ClusterRef[];
  /** The version in the tag of the Deployment's image. */
  versionInTag: string | undefined;
}

export type Context = ObserveContext<GardenletState>;

export function gardenOf({ clusters: { garden } }: Context): ClusterReader {
  if (!garden) throw new Error("the garden is not connected");
  return garden;
}

/** Refuses if the gardenlet or the garden is not the one that these imports describe. */
export async function observeInstallation(settings: Settings, context: Context): Promise<Installation> {
  const { state } = context;
  const seedCluster = context.cluster("seed");
  const garden = gardenOf(context);
  const [deployment, seed, gardenIds, seedClusterIds, liveMarker] = await Promise.all([
    seedCluster.get<V1Deployment>(DEPLOYMENT.ref),
    garden.get<Seed>(seedRef(settings.seed)),
    readClusterIds(garden),
    readClusterIds(seedCluster),
    garden.get<V1ConfigMap>(markerRef(settings.seed)),
  ]);
  const gardenIdentity = gardenIds.published?.identity;
  const marker = liveMarker && { ...liveMarker.data, seed: settings.seed };
  const volumes = deployment?.spec?.template.spec?.volumes ?? [];
  const file = volumes.find(({ name }) => name === CONFIG.volume)?.configMap?.name;
  const configuration =
    file === undefined
      ? undefined
      : (await seedCluster.get<V1ConfigMap>(configMapRef(NAMESPACE, file)))?.data?.[CONFIG.key];
  const isOurs = deployment !== undefined && installationOf(deployment) !== undefined;
  // The live configuration counts only for an adoption. With a state, a difference may be someone's edit, which is
  // repaired.
  const former = state ? undefined : parseYaml(configuration ?? "");
  const formerText = (...path: string[]): string | undefined => valueAt(former, path) as string | undefined;

  const name = state?.seed ?? formerText("seedConfig", "metadata", "name") ?? settings.seed;
  if (name !== settings.seed) {
    throw new Refusal(
      `The gardenlet in the ${seedCluster.label} is that of the Seed ${name}, not ${settings.seed}. Correct the kubeconfig or the name; a Seed cannot be renamed.`,
    );
  }
  if (state?.garden !== undefined && gardenIdentity !== undefined && state.garden !== gardenIdentity) {
    throw new WrongCluster(
      `This gardenlet belongs to the garden ${state.garden}, and the Target of the garden leads to ${gardenIdentity}. Correct its kubeconfig.`,
    );
  }

  const given = settings.imports.componentConfiguration.gardenClientConnection;
  const secretOf = (field: "kubeconfigSecret" | "bootstrapKubeconfig", key: keyof GardenletState["secrets"]): string =>
    given[field]?.name ??
    state?.secrets[key] ??
    formerText("gardenClientConnection", field, "name") ??
    DEFAULT_SECRETS[key];
  if (formerText("gardenClientConnection", "kubeconfig")) {
    throw new Refusal(
      `The gardenlet in the ${seedCluster.label} uses a fixed kubeconfig (gardenClientConnection.kubeconfig). First change it to get its own certificate, with kubeconfigSecret.`,
    );
  }
  const files = isOurs
    ? []
    : volumes.flatMap(({ name: volume, configMap }) =>
        /^gardenlet-(config$|imagevector-)/.test(volume) ? (configMap?.name ?? []) : [],
      );
  return {
    deployment,
    configuration,
    seed,
    marker,
    gardenIdentity,
    gardenUid: gardenIds.uid,
    seedClusterIds,
    otherHome: otherHomeOf({ seed, marker }, seedClusterIds, state),
    secrets: {
      kubeconfig: secretOf("kubeconfigSecret", "kubeconfig"),
      bootstrap: secretOf("bootstrapKubeconfig", "bootstrap"),
    },
    formerFiles: files.map((one) => ({ cluster: "seed", ref: configMapRef(NAMESPACE, one) })),
    versionInTag: plainVersion(parseImage(mainContainer(deployment)?.image ?? "")?.tag),
  };
}
