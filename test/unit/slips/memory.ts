// What later steps and verdicts need to know of a run.
import { isUsual } from "./invariant/progress.ts";
import { begunBy } from "./invariant/begun.ts";
import { CLUSTERS, gardenData, siteOf, stateOf, STATES } from "./world.ts";

function rememberStates(world, before, { cluster, installation, log }) {
  const written = log.filter(({ id }) => Object.values(STATES).some((name) => id === `Secret/garden/${name}`));
  if (cluster === "production") {
    const former = written.flatMap(({ before }) => before ?? []);
    world.formerStates = [...world.formerStates, ...former];
  }
  const had = stateOf(before.clusters[cluster], "control-plane");
  const has = stateOf(world.clusters[cluster], "control-plane");
  if (has && !had) world.owners = { ...world.owners, [cluster]: world.owners[cluster] ?? installation };
  if (had && !has) world.owners = { ...world.owners, [cluster]: undefined };
}

function rememberExports(world, before, { cluster, isReconciling, isComplete, only }) {
  const former = before.files.production;
  if (former && former !== world.files.production) world.formerExports = [...world.formerExports, former];
  const garden = gardenData(siteOf(world, cluster))?.garden;
  if (isReconciling && isComplete && !only) world.exportedGardens = [...world.exportedGardens, garden];
}

function rememberRestores(world, before, run) {
  const { cluster, hasRestored, isReconciling, hasSucceeded, only, confirmed, purge } = run;
  const begun = begunBy(before, run);
  const isFinished = hasSucceeded && ((isReconciling && !only?.includes("contents")) || purge);
  world.begun = { ...world.begun, [cluster]: isFinished ? undefined : begun };
  const gardens = CLUSTERS.flatMap((name) => gardenData(siteOf(world, name))?.garden ?? []);
  world.hasTwins ||= new Set(gardens).size < gardens.length;
  if (isFinished && begun) world.usedCodes = [...world.usedCodes, ...begun.codes, ...confirmed.map(({ code }) => code)];
  if (!hasRestored) return;
  world.lastRestores = { ...world.lastRestores, [cluster]: begun?.target.text };
  // A restore that went to another cluster has not touched production, where the request is still to be carried out.
  if (cluster === "production" && begun?.id) world.restores = [...world.restores, begun.id];
}

export function remember(world, before, run) {
  const { isReconciling, isComplete, wasKilled, wish, log } = run;
  world.confirmations = [...world.confirmations, ...run.confirmations];
  rememberStates(world, before, run);
  rememberExports(world, before, run);
  rememberRestores(world, before, run);

  const hasWritten = log.some(({ id }) => !/^(Lease|Job|Pod)\//.test(id)) || wasKilled;
  if (wasKilled && run.confirmedText !== "") world.hasUnfinishedConfirmation = true;
  if (hasWritten && (isReconciling || run.operation === "delete" || wasKilled)) world.applied = undefined;
  if (isReconciling && isUsual(before) && isComplete) {
    world.applied = wish;
    world.hasUnfinishedConfirmation = false;
  }
}
