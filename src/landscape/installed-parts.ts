import type { V1ConfigMap, V1Secret } from "@kubernetes/client-node";
import { gardenContents } from "../components/garden-contents/index.ts";
import { LANDSCAPE_LABEL, NAMESPACE, SEED_LABEL } from "../components/gardenlet/names.ts";
import { ignoring } from "../kube/errors.ts";
import { leaseRef } from "../kube/lease.ts";
import type { ClusterReader } from "../kube/reader.ts";
import { STANDALONE, type InstalledPart } from "../operation/model/later-parts.ts";
import { stateRef } from "../operation/state/store.ts";

const MARKERS = {
  apiVersion: "v1",
  kind: "ConfigMap",
  namespace: NAMESPACE,
  labelSelector: SEED_LABEL,
  metadataOnly: true,
};
const CONTENTS_STATE = stateRef({ name: gardenContents.name, namespace: NAMESPACE });

/** The contents by their state, and each gardenlet by its marker. */
export async function installedParts(garden: ClusterReader): Promise<InstalledPart[]> {
  const [state, markers = []] = await Promise.all([
    garden.get<V1Secret>(CONTENTS_STATE).catch(ignoring(403)),
    garden.list<V1ConfigMap>(MARKERS).catch(ignoring(403)),
  ]);
  const seeds = markers.map(({ metadata: { labels = {} } }) => ({
    name: `seed/${labels[SEED_LABEL]}`,
    standalone: !(LANDSCAPE_LABEL in labels),
  }));
  if (!state) return seeds;
  const lease = await garden.get(leaseRef(NAMESPACE, CONTENTS_STATE.name)).catch(ignoring(403));
  return [{ name: "contents", standalone: lease?.metadata.annotations?.[STANDALONE] === "true" }, ...seeds];
}
