import { apiServiceNames, CLUSTER_IDENTITY, CORE_VERSION, SUPPORTED_MINORS } from "../../../gardener-api/index.ts";
import {
  conditionOf,
  describeRef,
  messageOf,
  refKey,
  refOf,
  secretRef,
  type ClusterReader,
  type ObjectRef,
} from "../../../kube/index.ts";
import { Refusal, type Removal, type Trace } from "../../../operation/index.ts";
import { NAMESPACE } from "../common/names.ts";
import { agreedIdentity } from "./decide/credentials/identity.ts";
import type { ControlPlaneSettings } from "./model.ts";
import { apiServiceRef, ENCRYPTION_CONFIG, webhooksRef, WORKLOAD_IDENTITY_KEY } from "./names.ts";
import { isAvailable, type Installation } from "./observe/installation.ts";
import { RECORD } from "./record.ts";

const MAX_NAMED = 5;
const REMEDY = "Run reconcile to repair it, or delete with --force if you know that none exist.";

async function refuseIfAnyExist(garden: ClusterReader, leaving: readonly ObjectRef[]): Promise<void> {
  const lists = ["Seed", "Shoot"].map(async (kind) => {
    const found = await garden.list({
      apiVersion: CORE_VERSION,
      kind,
      limit: MAX_NAMED + leaving.length,
      metadataOnly: true,
    });
    if (!found) throw new Error(`${garden.label}: ${kind}s are not served`);
    const staying = found.map(refOf).filter((ref) => !leaving.some((other) => refKey(other) === refKey(ref)));
    return staying.slice(0, MAX_NAMED).map(describeRef);
  });
  const names = await Promise.all(lists).catch((error: unknown) => {
    throw new Refusal(`The Gardener API cannot say whether Seeds or Shoots exist: ${messageOf(error)}. ${REMEDY}`, {
      cause: error,
    });
  });
  if (names.flat().length === 0) return;
  throw new Refusal(
    `${garden.label}: Seeds or Shoots still exist, such as ${names.flat().join(", ")}. Delete them first, or use --force to abandon them.`,
  );
}

/** Refuses unless the garden is known to have no Seeds and no Shoots. `leaving` are those that the same run deletes. */
export async function checkNoSeedsOrShoots(
  garden: ClusterReader,
  { state, coreApi, deployments }: Installation,
  leaving: readonly ObjectRef[] = [],
): Promise<void> {
  // An earlier `delete` that passed this check may have stopped the API. The APIService may still say that it is
  // available.
  const resumed = state?.deleting === true;
  if (isAvailable(coreApi) && (!resumed || deployments.apiserver)) return refuseIfAnyExist(garden, leaving);
  if (resumed) return;
  if (coreApi) {
    const reason = conditionOf(coreApi, "Available")?.message ?? "it has no status";
    throw new Refusal(
      `${garden.label}: ${describeRef(refOf(coreApi))} is not available (${reason}), so it cannot say whether Seeds or Shoots exist. ${REMEDY}`,
    );
  }
  if (state?.served && state.installed) {
    throw new Refusal(
      `${garden.label}: the Gardener API is no longer registered, so it cannot say whether Seeds or Shoots exist. ${REMEDY}`,
    );
  }
}

/** The objects that show that Gardener is installed. Also refuses an installation with another identity. */
export function controlPlaneTraces(settings: ControlPlaneSettings, installation: Installation): Trace[] {
  agreedIdentity(settings, installation);
  const adopt = "Run reconcile first to adopt the installation";
  const workloads = Object.values(installation.deployments).map((live) => ({
    cluster: "runtime",
    ref: refOf(live),
    blocks: { remedy: `${adopt}.`, evenIfForced: true },
  }));
  const blocks = { remedy: `${adopt}, or use --force to remove its APIServices and webhooks.` };
  const { coreApi } = installation;
  return [...workloads, ...(coreApi ? [{ cluster: settings.garden, ref: refOf(coreApi), blocks }] : [])];
}

/** What a lost runtime cluster has left registered in the garden. */
export function gardenRegistrations({ garden }: ControlPlaneSettings): Removal[] {
  const apiServices = apiServiceNames({ minor: SUPPORTED_MINORS.oldest }).map(apiServiceRef);
  const refs = [...apiServices, webhooksRef("Validating"), webhooksRef("Mutating")];
  return refs.map((ref) => ({ cluster: garden, ref, unmarked: true }));
}

/** What `--purge` removes: the objects that hold the keys and the identity. */
export function controlPlaneObjectsToPurge(
  { garden }: ControlPlaneSettings,
  { clusterIdentity }: Installation,
): Removal[] {
  return [
    ...[ENCRYPTION_CONFIG, WORKLOAD_IDENTITY_KEY].map(({ name }) => ({
      cluster: "runtime" as const,
      ref: secretRef(NAMESPACE, name),
    })),
    { cluster: garden, ref: RECORD },
    // The API server writes this ConfigMap itself, so it does not have our marks.
    ...(clusterIdentity === undefined ? [] : [{ cluster: garden, ref: CLUSTER_IDENTITY, unmarked: true }]),
  ];
}
