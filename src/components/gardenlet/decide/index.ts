import { has, PUBLISHED_ROOT_CA, refusedChangeReason, seedRef } from "../../../gardener-api/index.ts";
import { isVersion, type Findings } from "../../../imports/index.ts";
import { describeRef } from "../../../kube/index.ts";
import { when } from "../../../manifests/index.ts";
import { inSeed, Refusal, type Plan } from "../../../operation/index.ts";
import { exportsOf } from "../exports.ts";
import { VERSION_ANNOTATION } from "../names.ts";
import { gardenObjects, seedClusterObjects } from "../objects/index.ts";
import { workload } from "../objects/workload.ts";
import { bundlesOverlap } from "../observe/access.ts";
import type { Observed } from "../observe/index.ts";
import { seedReadiness } from "../seed-readiness.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenletState } from "../state.ts";
import { awaitSeedTask } from "../tasks/await-seed.ts";
import { accessWaves, cleanUpTask } from "./access-waves.ts";
import { credentialOf, decideAccess, type AccessStep } from "./access.ts";

/** The version that last reconciled the Seed, and has therefore run its migrations. */
function liveVersion({ seed, state, deployment, versionInTag }: Observed): string | undefined {
  const annotated = deployment?.metadata.annotations?.[VERSION_ANNOTATION];
  const found = [seed?.status?.gardener?.version, state?.version, annotated === undefined ? versionInTag : undefined];
  return found.find((version) => version !== undefined && isVersion(version));
}

function checkVersionChange({ version, allowDowngrade }: Settings, observed: Observed): void {
  const from = liveVersion(observed);
  if (from === undefined) return;
  const change = { program: "the gardenlet", from, to: version };
  const reason = refusedChangeReason(change, { allowDowngrade, ignoreSuffix: true });
  if (reason) throw new Refusal(`version: ${reason}`);
}

function check(settings: Settings, observed: Observed, findings: Findings): void {
  const { published, server, serverTrust, isGarden, stored } = observed.access;
  checkVersionChange(settings, observed);
  if (isGarden && has(settings, "seedCopiesMonitoringRole")) {
    throw new Refusal(
      "The seed cluster is the garden. From Gardener v1.148 on, its gardenlet creates a second global monitoring Secret there, which makes every Seed fail. Use a virtual garden, or another seed cluster.",
    );
  }
  if (observed.forecast && published === undefined) return;
  const place = `garden: ${describeRef(PUBLISHED_ROOT_CA)}`;
  if (published === undefined)
    throw new Refusal(
      `${place} does not exist, and a gardenlet takes its CA from there. Let the garden's kube-controller-manager run root-ca-cert-publisher.`,
    );
  if (serverTrust !== undefined && !bundlesOverlap(serverTrust, published)) {
    throw new Refusal(
      `${place} holds another CA than that of ${server}, so the gardenlet would store that CA and no longer trust the garden. Correct --root-ca-file of the garden's kube-controller-manager, or set gardenServer to an address with a certificate of that CA.`,
    );
  }
  if (settings.server === undefined && !stored && /^https:\/\/(localhost|127\.[\d.]+|\[::1\])(:|\/|$)/.test(server)) {
    findings.warn(["gardenServer"], `is not set, and pods cannot reach the garden at ${server}`);
  }
}

function describeAccessStep(step: AccessStep, seed: string): string[] {
  if (step.action === "keep") return [];
  const verb = { bootstrap: "Bootstrap", redirect: "Rewrite the kubeconfig of", renew: "Renew the certificate of" }[
    step.action
  ];
  return [`${verb} the gardenlet of ${seed}: ${step.reason}.`];
}

/** Whether a running gardenlet has started with other credentials than the Seed will have, whoever changed them. */
function hasNewCredentials({ deployment, state, checksums: { live, desired } }: Observed): boolean {
  const before = state?.credentials ?? live;
  return deployment !== undefined && before !== undefined && desired !== undefined && before !== desired;
}

export async function decide(
  settings: Settings,
  observed: Observed,
  { now, findings }: { now: Date; findings: Findings },
): Promise<Plan<GardenletState>> {
  const { seed, version } = settings;
  const { state: stored, access, secrets } = observed;
  check(settings, observed, findings);
  const step = decideAccess(seed, access, {
    now,
    // Two gardens may each have a Seed of this name. So a Seed counts as proof only if its status names this cluster.
    isKnown: stored?.garden !== undefined || observed.seed?.status?.clusterIdentity !== undefined,
  });
  const credentialsChange = hasNewCredentials(observed);
  const kubeconfigChanges = step.action === "redirect" || (step.action === "bootstrap" && step.fresh);
  const needsRestart = observed.deployment && (kubeconfigChanges || credentialsChange);
  const restartsSoFar =
    stored?.restarts ?? Number(observed.deployment?.spec?.template.metadata?.annotations?.["groundwork/restarts"] ?? 0);
  const state = {
    seed,
    garden: observed.gardenIdentity ?? stored?.garden,
    version: stored?.version,
    secrets,
    restarts: restartsSoFar + (needsRestart ? 1 : 0),
    credentials: observed.checksums.desired ?? stored?.credentials,
  };

  const { files, deployment } = workload(settings, state);
  const isBootstrapping = step.action === "bootstrap";
  const waves = [
    { title: "Take over from Helm", remove: observed.helmRecords },
    {
      name: "garden-credentials",
      title: "Credentials in the garden",
      objects: gardenObjects(settings, observed.copied),
    },
    {
      name: "prerequisites",
      title: "RBAC, policies and configuration",
      objects: [...seedClusterObjects(settings, observed.besideControlPlane), ...files.map((file) => inSeed(file))],
    },
    ...accessWaves(settings, state, access, step, now),
    { name: "gardenlet", title: "Gardenlet", objects: [inSeed(deployment)] },
    { title: "Seed", task: awaitSeedTask(settings, state) },
    ...when(isBootstrapping || access.leftovers.length > 0, {
      title: "Bootstrap objects",
      task: cleanUpTask(state, isBootstrapping ? [] : access.leftovers),
    }),
  ];
  const readiness = seedReadiness(settings, observed.seed, observed.pods);
  return {
    stages: [
      {
        title: "Gardenlet",
        state,
        waves,
        claim: observed.formerFiles,
        release: observed.stillNamed,
        exports: (live) => exportsOf(settings, state, live),
        finalState: () => ({ ...state, version }),
      },
    ],
    version: { desired: version, live: liveVersion(observed) },
    credentials: credentialOf(access),
    keyChanges: [
      ...describeAccessStep(step, seed),
      ...when(credentialsChange, `Restart the gardenlet of ${seed}: its backup or DNS credentials have changed.`),
    ],
    losses: observed.losses,
    checks: [{ cluster: "garden", ref: seedRef(seed), readiness, evidence: observed.heartbeat, detail: "ready" }],
  };
}
