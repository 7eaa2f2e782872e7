import {
  conditionOf,
  describeRef,
  messageOf,
  refKey,
  refOf,
  secretRef,
  type ClusterReader,
  type ObjectRef,
} from "../../kube/index.ts";
import { Refusal, type DeletionRules, type ObserveContext, type Removal, type Trace } from "../../operation/index.ts";
import { agreedIdentity } from "./decide/credentials/identity.ts";
import { ENCRYPTION_CONFIG, NAMESPACE, WORKLOAD_IDENTITY_KEY } from "./names.ts";
import { webhooksRef } from "./observe/former/keys.ts";
import {
  apiServiceRef,
  CLUSTER_IDENTITY,
  gardenOf,
  isAvailable,
  observeInstallation,
  type Installation,
} from "./observe/installation.ts";
import { CORE_VERSION } from "./observe/landscape.ts";
import { RECORD } from "./state/record.ts";
import type { Settings } from "./settings/index.ts";
import type { GardenerState } from "./state/index.ts";
import { apiServiceNames, SUPPORTED_MINORS } from "./settings/versions.ts";
import { checkParts } from "./virtual-garden/decide/data.ts";
import { purgedOfGarden } from "./virtual-garden/deletion.ts";

const MOST_NAMED = 5;
const WAY_OUT = "Run reconcile to repair it, or delete with --force if you know that none exist.";

async function refuseTenants(garden: ClusterReader, leaving: readonly ObjectRef[]): Promise<void> {
  const lists = ["Seed", "Shoot"].map(async (kind) => {
    const found = await garden.list({
      apiVersion: CORE_VERSION,
      kind,
      limit: MOST_NAMED + leaving.length,
      metadataOnly: true,
    });
    if (!found) throw new Error(`${garden.label}: ${kind}s are not served`);
    const staying = found.map(refOf).filter((ref) => !leaving.some((other) => refKey(other) === refKey(ref)));
    return staying.slice(0, MOST_NAMED).map(describeRef);
  });
  const tenants = await Promise.all(lists).catch((error: unknown) => {
    throw new Refusal(`The Gardener API cannot say whether Seeds or Shoots exist: ${messageOf(error)}. ${WAY_OUT}`, {
      cause: error,
    });
  });
  if (tenants.flat().length === 0) return;
  throw new Refusal(
    `${garden.label}: Seeds or Shoots still exist, such as ${tenants.flat().join(", ")}. Delete them first, or use --force to abandon them.`,
  );
}

async function guard(
  garden: ClusterReader,
  { state, coreApi, deployments }: Installation,
  leaving: readonly ObjectRef[] = [],
): Promise<void> {
  // A run that has passed the guard may have taken the API down, and its APIService can lag behind.
  const resumed = state?.deleting === true;
  if (isAvailable(coreApi) && (!resumed || deployments.apiserver)) return refuseTenants(garden, leaving);
  if (resumed) return;
  if (coreApi) {
    const reason = conditionOf(coreApi, "Available")?.message ?? "it has no status";
    throw new Refusal(
      `${garden.label}: ${describeRef(refOf(coreApi))} is not available (${reason}), so it cannot say whether Seeds or Shoots exist. ${WAY_OUT}`,
    );
  }
  if (state?.served && state.installed) {
    throw new Refusal(
      `${garden.label}: the Gardener API is no longer registered, so it cannot say whether Seeds or Shoots exist. ${WAY_OUT}`,
    );
  }
}

/** Also refuses an installation that these imports may not delete. */
async function traces(settings: Settings, context: ObserveContext<GardenerState>): Promise<Trace[]> {
  const installation = await observeInstallation(settings, context);
  agreedIdentity(settings, installation);
  const { virtualGarden: stored } = installation.state ?? {};
  if (stored) checkParts({ settings: settings.deployed ?? {}, stored, restored: undefined, predecessor: undefined });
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
function registrations({ garden }: Settings): Removal[] {
  const apiServices = apiServiceNames({ minor: SUPPORTED_MINORS.oldest }).map(apiServiceRef);
  const refs = [...apiServices, webhooksRef("Validating"), webhooksRef("Mutating")];
  return refs.map((ref) => ({ cluster: garden, ref, unmarked: true }));
}

function keyHolders({ garden }: Settings, { clusterIdentity }: Installation): Removal[] {
  return [
    ...[ENCRYPTION_CONFIG, WORKLOAD_IDENTITY_KEY].map(({ name }) => ({
      cluster: "runtime" as const,
      ref: secretRef(NAMESPACE, name),
    })),
    { cluster: garden, ref: RECORD },
    // The API server writes this one itself.
    ...(clusterIdentity === undefined ? [] : [{ cluster: garden, ref: CLUSTER_IDENTITY, unmarked: true }]),
  ];
}

export const deletion: DeletionRules<Settings, GardenerState> = {
  traces,
  guard: async (settings, context, leaving) =>
    guard(gardenOf(context), await observeInstallation(settings, context), leaving?.objects),

  // The identity and the keys stay, because the data in etcd does.
  async plan(settings, context, { force, purge, unlisted }) {
    const installation = await observeInstallation(settings, context);
    const { state } = installation;
    const alsoRemove = [
      ...(unlisted.length > 0 ? registrations(settings) : []),
      ...(purge ? keyHolders(settings, installation) : []),
      ...(purge && settings.deployed ? await purgedOfGarden(settings.deployed, context.runtime) : []),
    ];
    if (!state) return { alsoRemove };
    const { installed, deleting: _passed, ...lasting } = state;
    // Unless the guard was skipped, etcd is known to hold no Seeds.
    const served = force && lasting.served;
    return {
      alsoRemove,
      stateWhileDeleting: installed && { ...state, deleting: true, served },
      stateAfter: purge ? undefined : { ...lasting, served: installed ? served : lasting.served },
    };
  },
};
