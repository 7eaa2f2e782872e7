import { has, PUBLISHED_ROOT_CA, refusedChangeReason, seedRef } from "../../../gardener-api/index.ts";
import { isVersion, type Findings } from "../../../imports/index.ts";
import { describeRef } from "../../../kube/index.ts";
import { when } from "../../../manifests/index.ts";
import { inSeed, Refusal, type Plan } from "../../../operation/index.ts";
import { exportsOf } from "../exports.ts";
import { VERSION_ANNOTATION, type Marker } from "../names.ts";
import { gardenObjects, seedClusterObjects } from "../objects/index.ts";
import { workload } from "../objects/workload.ts";
import { bundlesOverlap } from "../observe/access.ts";
import { withDefaultDomains } from "../observe/default-domains.ts";
import { withAddresses } from "../observe/address.ts";
import type { Observed } from "../observe/index.ts";
import { seedReadiness } from "../seed-readiness.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenletState } from "../state.ts";
import { awaitSeedTask } from "../tasks/await-seed.ts";
import { awaitSilenceTask } from "../tasks/await-silence.ts";
import { accessWaves, cleanUpTask } from "./access-waves.ts";
import { credentialOf, decideAccess, type AccessStep } from "./access.ts";
import { decideHold, withShootsHeld } from "./hold.ts";
import { decideRestart, rolloutOf } from "./restart.ts";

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

function describeDomainChange({ seed, imports }: Settings, observed: Observed): string[] {
  const before = observed.seed?.spec?.dns?.defaults?.[0]?.domain;
  const after = imports.componentConfiguration.seedConfig.spec.dns.defaults?.[0]?.domain;
  if (before === undefined || after === undefined || before === after) return [];
  return [`Give new Shoots on the Seed ${seed} names in ${after}, and no longer in ${before}.`];
}

function markerOf({ hostsGarden }: Settings, observed: Observed, state: GardenletState, rollout: string): Marker {
  const hasMoved = state.replaces !== undefined || observed.marker?.movedTo !== undefined;
  return {
    seed: state.seed,
    rollout,
    hostsGarden: hostsGarden ? "true" : undefined,
    movedTo: hasMoved ? observed.seedClusterIds.uid : undefined,
  };
}

function replacedClusters({ state, move, seed }: Observed): string[] | undefined {
  if (!move) return state?.replaces;
  return [...new Set([...(state?.replaces ?? []), seed?.status?.clusterIdentity ?? move.from, move.from])];
}

export async function decide(
  imported: Settings,
  observed: Observed,
  { now, findings }: { now: Date; findings: Findings },
): Promise<Plan<GardenletState>> {
  const given = withAddresses(imported, observed.addresses);
  const { seed, version } = given;
  const { state: stored, access, secrets, move } = observed;
  check(given, observed, findings);
  const step = decideAccess(seed, access, {
    now,
    // Two gardens may each have a Seed of this name. So a Seed counts as proof only if its status names this cluster.
    isKnown: stored?.garden !== undefined || (observed.seed?.status?.clusterIdentity !== undefined && !move),
  });
  const hold = decideHold(given, observed);
  const settings = withDefaultDomains(hold.isHeld ? withShootsHeld(given) : given, observed.defaultDomains);
  const restart = decideRestart(settings, observed, step);
  const state: GardenletState = {
    seed,
    garden: observed.gardenIdentity ?? stored?.garden,
    gardenUid: observed.gardenUid ?? stored?.gardenUid,
    version: stored?.version,
    secrets,
    restarts: restart.restarts,
    credentials: observed.checksums.desired ?? stored?.credentials,
    rollout: stored?.rollout,
    replaces: replacedClusters(observed),
    shootsHeld: hold.isHeld || undefined,
  };

  const rollout = rolloutOf(settings, state);
  const { files, deployment } = workload(settings, state);
  const isBootstrapping = step.action === "bootstrap";
  const waves = [
    { title: "Take over from Helm", remove: observed.helmRecords },
    {
      name: "garden-credentials",
      title: "Credentials in the garden",
      objects: gardenObjects(settings, markerOf(settings, observed, state, rollout), observed.copied),
    },
    {
      name: "prerequisites",
      title: "RBAC, policies and configuration",
      objects: [...seedClusterObjects(settings, observed.controlPlane), ...files.map((file) => inSeed(file))],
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
  // The heartbeat of a lost cluster is no reason to read a log.
  const evidence = move ? undefined : observed.heartbeat;
  return {
    stages: [
      {
        title: "Gardenlet",
        precheck: move && awaitSilenceTask(seed, observed.heartbeat),
        state,
        waves,
        claim: observed.formerFiles,
        release: observed.stillNamed,
        pending: [...hold.pending, ...[observed.addresses?.pending ?? []].flat()],
        exports: (live) => exportsOf(settings, state, live),
        finalState: () => ({ ...state, version, rollout }),
      },
    ],
    version: { desired: version, live: liveVersion(observed) },
    credentials: credentialOf(access),
    keyChanges: [
      ...when(move !== undefined, `Move the Seed ${seed} here from its lost cluster ${move?.from}.`),
      ...describeAccessStep(step, seed),
      ...restart.reasons,
      ...describeDomainChange(settings, observed),
    ],
    losses: [...observed.losses, ...(move?.losses ?? []), ...hold.losses],
    checks: [{ cluster: "garden", ref: seedRef(seed), readiness, evidence, detail: "ready" }, ...hold.checks],
  };
}
