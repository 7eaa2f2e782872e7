// The garden accepts a ControllerDeployment whose Secrets and ConfigMaps are missing. Only a gardenlet finds that out,
// when a Seed needs the extension.
import {
  referenceFault,
  registryReferences,
  valueReferences,
  type ChartReference,
} from "../../../gardener-api/index.ts";
import { valueAt } from "../../../imports/index.ts";
import { describeRef, refKey, refOf, type KubeObject } from "../../../kube/index.ts";
import type { ObserveContext } from "../../../operation/index.ts";
import type { Settings } from "../settings.ts";

function referencesOf(deployment: KubeObject): ChartReference[] {
  return [
    ...registryReferences(valueAt(deployment, ["helm", "ociRepository"])),
    ...valueReferences(valueAt(deployment, ["helm", "values"]), valueAt(deployment, ["resources"])),
  ];
}

/** Reports each Secret and ConfigMap that a gardenlet could not use for an extension's chart. */
export async function checkChartReferences(
  { contents }: Settings,
  { cluster, forecast, findings }: ObserveContext<unknown>,
): Promise<void> {
  const listed = new Map(contents.map(({ object }) => [refKey(refOf(object)), object]));
  const deployments = contents.filter(({ object }) => object.kind === "ControllerDeployment");
  const checks = deployments.flatMap(({ object, path }) =>
    referencesOf(object).map(async (reference) => {
      const live = await cluster("garden").get(reference.ref);
      const versions = [listed.get(refKey(reference.ref)), live].filter((one) => one !== undefined);
      const fault = referenceFault(reference, versions);
      // An earlier part may be about to restore the garden, with objects that are not in the imports.
      const level = forecast && versions.length === 0 ? "warn" : "error";
      if (fault)
        findings[level](
          path,
          `the chart of ${object.metadata.name} needs ${describeRef(reference.ref)}, which ${fault}`,
        );
    }),
  );
  await Promise.all(checks);
}
