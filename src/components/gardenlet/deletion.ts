import { CORE_VERSION, isGardenletReady, seedRef } from "../../gardener-api/index.ts";
import { describeRef, NETWORK_POLICY, refOf, secretRef, type ClusterReader } from "../../kube/index.ts";
import {
  Refusal,
  WrongCluster,
  type ClusterRef,
  type DeletionRules,
  type Leaving,
  type Removal,
} from "../../operation/index.ts";
import { formatTime } from "../../pki/index.ts";
import { certificateOf } from "./decide/access.ts";
import { ABANDON, DEPLOYMENT, NAMESPACE } from "./names.ts";
import { bootstrapPlaces } from "./objects/bootstrap.ts";
import { CONTROL_PLANE_POLICY, priorityClass } from "./objects/index.ts";
import { readKubeconfig } from "./observe/access.ts";
import { isolatingPolicies } from "./observe/control-plane.ts";
import { sharedWithOtherSeeds, writtenSecrets } from "./observe/credentials.ts";
import { refuseOtherOwners } from "./observe/garden.ts";
import { gardenOf, observeInstallation, type Context, type Installation } from "./observe/installation.ts";
import { describeOtherHome } from "./observe/seed-home.ts";
import { lossesWithSeed } from "./observe/seed-losses.ts";
import type { Settings } from "./settings/index.ts";
import type { GardenletState } from "./state.ts";
import { deleteSeedTask } from "./tasks/delete-seed.ts";

/** The Secrets that a gardenlet leaves behind in its namespace, besides its kubeconfig. */
const LEFTOVER_SECRETS = [secretRef(NAMESPACE, "seed-ingress"), secretRef(NAMESPACE, "seed-global-monitoring")];
const DENY_ALL = { ...NETWORK_POLICY, namespace: NAMESPACE, name: "deny-all" };

async function refuseIfSeedIsUsed(garden: ClusterReader, seed: string): Promise<void> {
  const queries = [
    ["Shoot", "spec"],
    ["Shoot", "status"],
    ["BackupEntry", "spec"],
  ].map(async ([kind = "", side]) => {
    const found = await garden.list({
      apiVersion: CORE_VERSION,
      kind,
      fieldSelector: `${side}.seedName=${seed}`,
      limit: 4,
      metadataOnly: true,
    });
    if (!found)
      throw new Refusal(`The garden cannot say whether Shoots use the Seed ${seed}. Repair the garden, or ${ABANDON}.`);
    return found.map((live) => describeRef(refOf(live)));
  });
  const users = [...new Set((await Promise.all(queries)).flat())];
  if (users.length === 0) return;
  throw new Refusal(
    `The Seed ${seed} is still used, such as by ${users.slice(0, 3).join(", ")}, and its backups would be deleted with it. Delete or move those objects first, or ${ABANDON}.`,
  );
}

/** Only the cluster that the Seed belongs to can delete it. */
async function observeAtHome(settings: Settings, context: Context): Promise<Installation> {
  const installation = await observeInstallation(settings, context);
  const { otherHome, seedClusterIds } = installation;
  if (otherHome === undefined) return installation;
  throw new WrongCluster(
    `${describeOtherHome(settings.seed, otherHome, seedClusterIds)} Correct its kubeconfig, or the Seed's name. If the ` +
      "Seed's cluster is lost, first run reconcile to move the Seed here: only a gardenlet can delete its bucket and its DNS record.",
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
    await observeAtHome(settings, context);
    return [{ ...DEPLOYMENT, blocks: { remedy: "Run reconcile first to adopt the gardenlet.", evenIfForced: true } }];
  },

  async guard(settings, context) {
    const { seed, deployment } = await observeAtHome(settings, context);
    const { state, inventory } = context;
    if (!seed && inventory.length === 0) return;
    await Promise.all([refuseIfSeedIsUsed(gardenOf(context), settings.seed), refuseOtherOwners(settings, context)]);
    if (!seed) return;
    const hasStarted = state?.deleting || seed.metadata.deletionTimestamp;
    if (!deployment || (!hasStarted && !isGardenletReady(seed))) {
      throw new Refusal(
        `The Seed ${settings.seed} can be deleted only while its gardenlet works. Run reconcile to repair the gardenlet, or ${ABANDON}.`,
      );
    }
  },

  async plan(settings, context, { force, leaving }) {
    const { state, findings } = context;
    const seedCluster = context.cluster("seed");
    if (!state) return {};
    const { seed } = await observeAtHome(settings, context);
    const expiry = certificateOf({ stored: await readKubeconfig(seedCluster, state.secrets.kubeconfig) })?.notAfter;
    if (expiry)
      findings.warn([], `The gardenlet's certificate cannot be revoked, and works until ${formatTime(expiry)}.`);
    // With `--force`, everything that the gardenlet has deployed keeps running, unless the garden has no such Seed.
    const isAbandoned = force && (seed !== undefined || context.forecast);
    const seedObjects = [
      secretRef(NAMESPACE, state.secrets.kubeconfig),
      ...(isAbandoned ? [] : [...LEFTOVER_SECRETS, DENY_ALL, ...(await isolatingPolicies(context))]),
    ];
    const alsoRemove = [...seedObjects.map((ref) => ({ cluster: "seed", ref })), ...bootstrapPlaces(state)].map(
      (place): Removal => ({ ...place, unmarked: true }),
    );
    // The control plane's policy is needed as long as `deny-all` exists. An abandoned Seed also still needs its
    // Secrets.
    const policy = { cluster: "seed", ref: CONTROL_PLANE_POLICY };
    const needed = [{ cluster: "seed", ref: refOf(priorityClass) }, policy, ...writtenSecrets(context)];
    if (isAbandoned)
      findings.warn(
        [],
        `The Seed ${settings.seed} stays, with its credentials and all that the gardenlet has deployed.`,
      );
    return {
      stateWhileDeleting: { ...state, deleting: true },
      losses: seed && !force ? await lossesWithSeed(settings, context, { seed, leaving }) : [],
      task: force ? undefined : deleteSeedTask(settings.seed),
      spare: isAbandoned ? needed : [policy, ...(await sharedSecrets(settings, context, leaving))],
      alsoRemove: isAbandoned ? alsoRemove : [...alsoRemove, policy],
    };
  },
};
