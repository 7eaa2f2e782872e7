import { apiVersionOf, CORE_VERSION, isGardenletReady } from "../../../gardener-api/index.ts";
import { valueAt } from "../../../imports/index.ts";
import {
  conditionOf,
  READY,
  refOf,
  waiting,
  type ClusterReader,
  type Live,
  type ObjectRef,
  type Readiness,
} from "../../../kube/index.ts";
import { unknown } from "../../../operation/index.ts";

export interface Installation {
  ref: ObjectRef;
  /** Such as `provider-aws on the Seed first`. */
  subject: string;
  readiness: Readiness;
  /** The Seed's gardenlet has no heartbeat. So the installation's conditions are stale, and no run waits for it. */
  isSeedSilent: boolean;
}

function readinessOf(installation: Live, deployment: Live | undefined): Readiness {
  if (
    deployment &&
    valueAt(installation, ["spec", "deploymentRef", "resourceVersion"]) !== deployment.metadata.resourceVersion
  ) {
    return waiting("the change has not reached it yet");
  }
  for (const [type, wanted] of [
    ["Valid", "True"],
    ["Installed", "True"],
    ["Healthy", "True"],
    ["Progressing", "False"],
  ] as const) {
    const condition = conditionOf(installation, type);
    if (condition?.status !== wanted)
      return waiting(
        `${type} is ${condition?.status ?? "not known"}${condition?.message ? `: ${condition.message}` : ""}`,
      );
  }
  return READY;
}

/** The ControllerInstallations of these ControllerRegistrations. */
export async function installationsOf(
  garden: ClusterReader,
  registrations: readonly string[],
): Promise<Installation[]> {
  if (registrations.length === 0) return [];
  const list = async (kind: string): Promise<Live[]> =>
    (await garden.list({ apiVersion: CORE_VERSION, kind, watch: false })) ?? [];
  const nameIn = (live: Live, field: string): string => String(valueAt(live, ["spec", field, "name"]));
  const ours = (await list("ControllerInstallation")).filter(
    (one) => registrations.includes(nameIn(one, "registrationRef")) && !one.metadata.deletionTimestamp,
  );
  if (ours.length === 0) return [];
  const kind = "ControllerDeployment";
  const [seeds, deployments] = await Promise.all([
    list("Seed"),
    garden.list({ apiVersion: apiVersionOf(kind), kind, watch: false, metadataOnly: true }),
  ]);
  const alive = new Set(seeds.filter(isGardenletReady).map(({ metadata }) => metadata.name));
  return ours.map((one) => {
    const seed = nameIn(one, "seedRef");
    const deployment = deployments?.find(({ metadata }) => metadata.name === nameIn(one, "deploymentRef"));
    const isSeedSilent = !alive.has(seed);
    return {
      ref: refOf(one),
      subject: `${nameIn(one, "registrationRef")} on the Seed ${seed}`,
      readiness: isSeedSilent ? unknown(`the gardenlet of the Seed ${seed} is silent`) : readinessOf(one, deployment),
      isSeedSilent,
    };
  });
}
