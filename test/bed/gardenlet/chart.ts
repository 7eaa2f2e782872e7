import { readFileSync } from "node:fs";
import { load, loadAll } from "js-yaml";
import { sharedPath } from "../shared.ts";

const FOLDER = ["reference", "gardenlet-chart"];

export const hasChart = sharedPath(...FOLDER) !== undefined;
export const chartValues = () => load(readFileSync(sharedPath(...FOLDER, "values.yaml"), "utf8"));

/** What Gardener's chart renders for the values above. */
export const chartObjects = (version) =>
  loadAll(readFileSync(sharedPath(...FOLDER, `${version}.yaml`), "utf8")).filter(Boolean);

/**
 * The chart's objects for another Seed and image, with one pod, no overwrites and no bootstrap Secret. `change` may
 * edit the configuration.
 */
export function chartRelease(image, change) {
  const objects = chartObjects("v1.149.3").filter(({ kind }) => kind !== "Secret");
  for (const { kind, data, spec } of objects) {
    if (data?.["config.yaml"]) data["config.yaml"] = JSON.stringify(change(load(data["config.yaml"])));
    if (kind !== "Deployment") continue;
    const [container] = spec.template.spec.containers;
    Object.assign(container, { image, env: container.env.slice(0, 1) });
    spec.replicas = 1;
    delete spec.template.spec.topologySpreadConstraints;
  }
  return objects;
}
