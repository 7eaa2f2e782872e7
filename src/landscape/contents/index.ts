import { gardenContents, type Landscape } from "../../components/garden-contents/index.ts";
import { GARDEN_NAMESPACE } from "../../gardener-api/index.ts";
import { child, isNull } from "../../imports/document/tree.ts";
import { ignoring } from "../../kube/errors.ts";
import { leaseRef } from "../../kube/lease.ts";
import { STANDALONE } from "../../operation/model/later-parts.ts";
import { stateRef } from "../../operation/state/store.ts";
import { withKeys, type PartKind } from "../model/part-kind.ts";

const KEY = "gardenContents";
const NAME = "contents";
const HOME = { name: gardenContents.name, namespace: GARDEN_NAMESPACE };

/** The user's objects in the garden. A landscape has at most one such part. */
export const contents: PartKind = {
  component: gardenContents,
  key: KEY,
  nameOf: () => NAME,
  nameIn: () => NAME,
  notesStandalone: true,

  cut(landscape, refuse) {
    const field = landscape.fields.get(KEY);
    // If an empty block counted as no block, the run would prune nothing and still report success.
    if (field && isNull(field.value)) refuse([KEY], "is empty; indent its fields below it, or write {}");
    if (!child(landscape, KEY)) return [];
    return [{ tree: withKeys(landscape, (key) => key === KEY || key === "identity"), pathOf: (path) => path }];
  },

  inputs: (_, { settings }) => ({ provided: { hasIssuer: settings?.hasIssuer } satisfies Landscape }),

  async installedIn(garden) {
    const state = stateRef(HOME);
    if (!(await garden.get(state).catch(ignoring(403)))) return [];
    const lease = await garden.get(leaseRef(HOME.namespace, state.name)).catch(ignoring(403));
    return [{ name: NAME, standalone: lease?.metadata.annotations?.[STANDALONE] === "true" }];
  },
};
