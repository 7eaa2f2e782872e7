import type { V1CustomResourceDefinition } from "@kubernetes/client-node";
import {
  conditionOf,
  describeRef,
  installationOf,
  NETWORK_POLICY,
  refOf,
  secretRef,
  type ClusterReader,
  type Live,
} from "../../kube/index.ts";
import { Refusal, type ClusterRef, type DeletionRules, type Leaving, type Removal } from "../../operation/index.ts";
import { formatTime } from "../../pki/index.ts";
import { certificateOf } from "./decide/access.ts";
import { CORE, DEPLOYMENT, NAMESPACE, seedRef } from "./names.ts";
import { bootstrapPlaces } from "./objects/bootstrap.ts";
import { controlPlanePolicy, priorityClass } from "./objects/index.ts";
import { readKubeconfig } from "./observe/access.ts";
import { sharedWithOtherSeeds, writtenSecrets } from "./observe/credentials.ts";
import { refuseOtherOwners } from "./observe/garden.ts";
import { gardenOf, observeInstallation, type Context } from "./observe/installation.ts";
import { CRD, ownCrds, some } from "./observe/seed-cluster.ts";
import type { Settings } from "./settings/index.ts";
import type { GardenletState } from "./state.ts";
import { deleteSeedTask } from "./tasks/delete-seed.ts";

const ABANDON = "use --force to remove the gardenlet and abandon its Seed";
/** What a gardenlet leaves in its namespace, beside its kubeconfig. */
const LEFT = [secretRef(NAMESPACE, "seed-ingress"), secretRef(NAMESPACE, "seed-global-monitoring")];
const DENY_ALL = { ...NETWORK_POLICY, namespace: NAMESPACE, name: "deny-all" };

async function refuseTenants(garden: ClusterReader, seed: string): Promise<void> {
  const queries = [
    ["Shoot", "spec"],
    ["Shoot", "status"],
    ["BackupEntry", "spec"],
  ].map(async ([kind = "", side]) => {
    const found = await garden.list({
      apiVersion: CORE,
      kind,
      fieldSelector: `${side}.seedName=${seed}`,
      limit: 4,
      metadataOnly: true,
    });
    if (!found)
      throw new Refusal(`The garden cannot say whether Shoots use the Seed ${seed}. Repair it, or ${ABANDON}.`);
    return found.map((live) => describeRef(refOf(live)));
  });
  const tenants = [...new Set((await Promise.all(queries)).flat())];
  if (tenants.length === 0) return;
  throw new Refusal(
    `The Seed ${seed} is still used, such as by ${tenants.slice(0, 3).join(", ")}, and its backups would go with it. Delete or move those first, or ${ABANDON}.`,
  );
}

/** The gardenlet's own are in its namespaces, or come from its resource manager. */
function isStrangers(live: Live, leaving: Leaving | undefined): boolean {
  const {
    kind,
    metadata: { namespace, labels = {}, ownerReferences = [] },
  } = live;
  const installation = installationOf(live);
  if (installation !== undefined) return !leaving?.installations.includes(installation);
  if ("resources.gardener.cloud/managed-by" in labels || ownerReferences.length > 0 || kind.endsWith("Checkpoint"))
    return false;
  return kind === "Etcd" || !(namespace === undefined || /^(garden$|istio-|extension-|gardener-)/.test(namespace));
}

/** The Seed takes its CRDs along, and every object of those kinds with them. */
async function refuseBystanders(settings: Settings, { cluster }: Context, leaving: Leaving | undefined): Promise<void> {
  const seedCluster = cluster("seed");
  const lists = ownCrds(settings).map(async (name) => {
    const { spec } = (await seedCluster.get<V1CustomResourceDefinition>({ ...CRD, name })) ?? {};
    const version = spec?.versions.find(({ storage }) => storage)?.name;
    return (
      (spec &&
        (await seedCluster.list({
          apiVersion: `${spec.group}/${version}`,
          kind: spec.names.kind,
          metadataOnly: true,
        }))) ??
      []
    );
  });
  const strangers = (await Promise.all(lists)).flat().filter((live) => isStrangers(live, leaving));
  if (strangers.length === 0) return;
  const names = some(strangers.map((live) => describeRef(refOf(live))));
  throw new Refusal(
    `${seedCluster.label}: the Seed would take its CRDs along, and with them ${names}. Delete those first, or ${ABANDON}.`,
  );
}

/** The Seed's Secrets in the garden that another Seed needs after this run. */
async function sharedSecrets(
  { seed }: Settings,
  context: Context,
  leaving: Leaving | undefined,
): Promise<ClusterRef[]> {
  const going = (leaving?.objects ?? []).filter(({ kind }) => kind === "Seed").map(({ name }) => name);
  const shared = await sharedWithOtherSeeds(gardenOf(context), [seed, ...going], writtenSecrets(context));
  for (const { ref } of shared)
    context.findings.warn([], `${describeRef(ref)} stays, because another Seed may use it.`);
  return shared;
}

export const deletion: DeletionRules<Settings, GardenletState> = {
  takes: ({ seed }) => [seedRef(seed)],

  async traces(settings, context) {
    await observeInstallation(settings, context);
    return [{ ...DEPLOYMENT, blocks: { remedy: "Run reconcile first to adopt the gardenlet.", evenIfForced: true } }];
  },

  async guard(settings, context, leaving) {
    const { seed, deployment } = await observeInstallation(settings, context);
    const { state, inventory } = context;
    if (!seed && inventory.length === 0) return;
    await Promise.all([refuseTenants(gardenOf(context), settings.seed), refuseOtherOwners(settings, context)]);
    if (!seed) return;
    const isBegun = state?.deleting || seed.metadata.deletionTimestamp;
    if (!deployment || (!isBegun && conditionOf(seed, "GardenletReady")?.status !== "True")) {
      throw new Refusal(
        `Only a working gardenlet lets the Seed ${settings.seed} go. Run reconcile to repair it, or ${ABANDON}.`,
      );
    }
    if (!isBegun) await refuseBystanders(settings, context, leaving);
  },

  async plan(settings, context, { force, leaving }) {
    const { state, findings } = context;
    const seedCluster = context.cluster("seed");
    if (!state) return {};
    const { seed } = await observeInstallation(settings, context);
    const expiry = certificateOf({ stored: await readKubeconfig(seedCluster, state.secrets.kubeconfig) })?.notAfter;
    if (expiry)
      findings.warn([], `The gardenlet's certificate cannot be revoked, and works until ${formatTime(expiry)}.`);
    // What the gardenlet has deployed runs on, unless the garden shows that there never was a Seed.
    const isAbandoned = force && (seed !== undefined || context.forecast);
    const seedObjects = [secretRef(NAMESPACE, state.secrets.kubeconfig), ...(isAbandoned ? [] : [...LEFT, DENY_ALL])];
    const alsoRemove = [...seedObjects.map((ref) => ({ cluster: "seed", ref })), ...bootstrapPlaces(state)].map(
      (place): Removal => ({ ...place, unmarked: true }),
    );
    // The policy goes with `deny-all`, and the garden holds on to a Seed's Secrets.
    const policy = { cluster: "seed", ref: refOf(controlPlanePolicy) };
    const needed = [{ cluster: "seed", ref: refOf(priorityClass) }, policy, ...writtenSecrets(context)];
    if (isAbandoned)
      findings.warn(
        [],
        `The Seed ${settings.seed} stays, with its credentials and all that the gardenlet has deployed.`,
      );
    return {
      stateWhileDeleting: { ...state, deleting: true },
      task: force ? undefined : deleteSeedTask(settings.seed),
      spare: isAbandoned ? needed : [policy, ...(await sharedSecrets(settings, context, leaving))],
      alsoRemove: isAbandoned ? alsoRemove : [...alsoRemove, policy],
    };
  },
};
