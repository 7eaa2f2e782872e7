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
import { apiVersionOf, CORE } from "../names.ts";

const MOST_LISTED = 1_000_000;

export interface Installation {
  ref: ObjectRef;
  /** Such as `provider-aws on the Seed first`. */
  subject: string;
  readiness: Readiness;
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

/** Those of these registrations. A Seed without a heartbeat installs nothing, and is its gardenlet's trouble. */
export async function installationsOf(
  garden: ClusterReader,
  registrations: readonly string[],
): Promise<Installation[]> {
  if (registrations.length === 0) return [];
  const list = async (kind: string): Promise<Live[]> =>
    (await garden.list({ apiVersion: CORE, kind, limit: MOST_LISTED })) ?? [];
  const nameIn = (live: Live, field: string): string => String(valueAt(live, ["spec", field, "name"]));
  const ours = (await list("ControllerInstallation")).filter(
    (one) => registrations.includes(nameIn(one, "registrationRef")) && !one.metadata.deletionTimestamp,
  );
  if (ours.length === 0) return [];
  const kind = "ControllerDeployment";
  const [seeds, deployments] = await Promise.all([
    list("Seed"),
    garden.list({ apiVersion: apiVersionOf(kind), kind, limit: MOST_LISTED, metadataOnly: true }),
  ]);
  const alive = new Set(
    seeds.filter((seed) => conditionOf(seed, "GardenletReady")?.status === "True").map(({ metadata }) => metadata.name),
  );
  return ours
    .filter((one) => alive.has(nameIn(one, "seedRef")))
    .map((one) => ({
      ref: refOf(one),
      subject: `${nameIn(one, "registrationRef")} on the Seed ${nameIn(one, "seedRef")}`,
      readiness: readinessOf(
        one,
        deployments?.find(({ metadata }) => metadata.name === nameIn(one, "deploymentRef")),
      ),
    }));
}
