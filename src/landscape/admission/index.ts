import {
  admission as component,
  admissionDiagnosis,
  type Landscape,
  type Settings,
} from "../../components/admission/index.ts";
import { GARDEN_NAMESPACE } from "../../gardener-api/index.ts";
import { child } from "../../imports/document/tree.ts";
import { ignoring } from "../../kube/errors.ts";
import { stateRef } from "../../operation/state/store.ts";
import { withKeys, type PartKind } from "../model/part-kind.ts";

const KEY = "gardenContents";
const NAME = "admission";
const KEYS = [KEY, "registryOverrides", "imagePullSecrets"];

/** The admission components of the Extensions in the contents. A landscape has at most one such part. */
export const admission: PartKind = {
  component,
  key: KEY,
  sharesImports: true,
  diagnosis: admissionDiagnosis,
  nameOf: () => NAME,
  nameIn: () => NAME,

  cut(landscape) {
    if (!child(landscape, KEY)) return [];
    return [{ tree: withKeys(landscape, (key) => KEYS.includes(key)), pathOf: (path) => path }];
  },

  inputs: (_, { runtime, settings }) => ({
    clusters: { runtime },
    provided: { virtualGarden: settings?.forPods } satisfies Landscape,
  }),

  traitsOf: ({ settings }) => ({ dormant: (settings as Settings).extensions.length === 0, addsAdmission: true }),

  async installedIn(garden) {
    const state = await garden
      .get(stateRef({ name: component.name, namespace: GARDEN_NAMESPACE }))
      .catch(ignoring(403));
    return state ? [{ name: NAME, standalone: false }] : [];
  },
};
