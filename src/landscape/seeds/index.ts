import {
  gardenlet,
  LANDSCAPE_LABEL,
  SEED_LABEL,
  seedsDiagnosis,
  type Landscape,
  type Settings,
} from "../../components/gardenlet/index.ts";
import { GARDEN_NAMESPACE } from "../../gardener-api/index.ts";
import { child, textAt } from "../../imports/document/tree.ts";
import { ignoring } from "../../kube/errors.ts";
import type { PartKind } from "../model/part-kind.ts";
import { checkSeeds } from "./check.ts";
import { cutSeeds } from "./cut.ts";

/** Each gardenlet's part leaves one such ConfigMap in the garden. */
const MARKERS = {
  apiVersion: "v1",
  kind: "ConfigMap",
  namespace: GARDEN_NAMESPACE,
  labelSelector: SEED_LABEL,
  metadataOnly: true,
};

/** One gardenlet with its Seed for each entry of `seeds`. */
export const seeds: PartKind = {
  component: gardenlet,
  key: "seeds",
  cut: cutSeeds,
  check: checkSeeds,
  diagnosis: seedsDiagnosis,
  nameOf: ({ settings }) => `seed/${(settings as Settings).seed}`,
  nameIn({ tree }) {
    const name = textAt(tree, "componentConfiguration", "seedConfig", "metadata", "name");
    return name && `seed/${name}`;
  },

  inputs({ tree }, { runtime, deployed, settings }) {
    const sharesCluster = !child(tree, "seedCluster");
    const provided: Landscape = {
      version: settings?.version,
      domains: settings?.domains,
      hasIssuer: settings?.hasIssuer,
      sharesCluster,
      hostsGarden: sharesCluster && deployed !== undefined && !settings?.backupOff,
      deploysEtcd: settings?.deploysEtcd ?? false,
      exposure: settings?.exposure,
    };
    return { clusters: { seed: sharesCluster ? runtime : undefined }, provided };
  },

  async installedIn(garden) {
    const markers = await garden.list(MARKERS).catch(ignoring(403));
    return (markers ?? []).map(({ metadata: { labels = {} } }) => ({
      name: `seed/${labels[SEED_LABEL]}`,
      standalone: !(LANDSCAPE_LABEL in labels),
    }));
  },
};
