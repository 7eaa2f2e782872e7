// Takes a sequence of steps, and has each judged.
import { runCommand } from "./commands.ts";
import { judgeBackups, judgeQuiet, judgeRun, judgeStatus } from "./invariant/index.ts";
import { setTime } from "./stand-ins/clock.ts";
import { settle } from "./stand-ins/controllers.ts";
import { runSchedules } from "./stand-ins/jobs.ts";
import { COMMANDS, EDITS, FAULTS, SLIPS, USES, WAITS } from "./steps.ts";
import { CLUSTERS, copyOf, siteOf, stateOf, STATES } from "./world.ts";

const CODE = /loss-[0-9a-f]{12}/;

/** As a person reads them: from each part's plan, or from its refusal. */
function confirmationsIn({ results }) {
  return results.flatMap(({ value, error }) => {
    const text = error?.message ?? value.losses?.join("\n");
    const code = error ? CODE.exec(text)?.[0] : value.confirmation?.code;
    return code ? { code, text } : [];
  });
}

/** Runs the commands of one step. */
class Operator {
  constructor(world, step, runs) {
    this.world = world;
    this.step = step;
    this.runs = runs;
  }

  async #run(operation, { plan, confirmations = [], ...flags } = {}) {
    const { world } = this;
    const before = copyOf(world);
    const run = await runCommand(world, operation, { ...flags, codes: confirmations.map(({ code }) => code) });
    run.plan = plan;
    run.confirmedText = confirmations.map(({ text }) => text).join("\n");
    run.confirmations = confirmationsIn(run);
    run.isComplete = !run.error && !run.wasKilled && run.results.every(({ value }) => !value.pending?.length);
    run.hasRestored = run.fileLog.some(({ id }) => id.endsWith("/new.etcd"));
    this.runs.push(run);
    judgeRun(before, world, run);
    remember(world, before, run);
    return run;
  }

  plan() {
    return this.#run("plan");
  }

  async status() {
    judgeStatus(this.world, await this.#run("status"));
  }

  async reconcile(flags) {
    const run = await this.#run("reconcile", { ...flags, killAfter: this.step.killAfter });
    if (run.isComplete && this.step.repeats) judgeQuiet(await this.#run("reconcile"));
    return run;
  }

  delete(flags) {
    return this.#run("delete", { ...flags, killAfter: this.step.killAfter });
  }

  async confirmingRefusal(command) {
    const { confirmations } = await command({});
    if (confirmations.length > 0) await command({ confirmations });
  }
}

/** What later steps and verdicts need to know of this run. */
function remember(world, before, run) {
  const { operation, cluster, installation, wish, log } = run;
  world.confirmations = [...world.confirmations, ...run.confirmations];
  const written = log.filter(({ id }) => Object.values(STATES).some((name) => id === `Secret/garden/${name}`));
  if (cluster === "production") {
    const former = written.flatMap(({ before }) => before ?? []);
    world.formerStates = [...world.formerStates, ...former];
  }
  const [had, has] = [before, world].map(({ clusters }) => stateOf(clusters[cluster], "control-plane"));
  if (has && !had) world.owners = { ...world.owners, [cluster]: world.owners[cluster] ?? installation };
  if (had && !has) world.owners = { ...world.owners, [cluster]: undefined };
  // A restore that went to another cluster has not touched production, where the request is still to be carried out.
  if (run.hasRestored && cluster === "production") world.restores = [...world.restores, wish.restore];

  const isUsual = Object.keys(world.slip).length === 0;
  const hasWritten = log.some(({ id }) => !id.startsWith("Lease/")) || run.wasKilled;
  if (run.wasKilled && run.confirmedText !== "") world.hasUnfinishedConfirmation = true;
  if (hasWritten) world.applied = undefined;
  if (operation === "reconcile" && isUsual && run.isComplete) {
    world.applied = wish;
    world.hasUnfinishedConfirmation = false;
  }
}

function wait(world, { ms, fate }) {
  setTime(Date.now() + ms);
  for (const cluster of CLUSTERS) {
    const site = siteOf(world, cluster);
    runSchedules(site, fate);
    judgeBackups(site);
  }
}

async function take(world, step, runs) {
  const name = step.do;
  const site = siteOf(world, "production");
  const context = { world, site, storage: site.storage, pick: step.pick ?? 0 };
  if (name in EDITS) {
    const { production } = world.wishes;
    world.wishes = { ...world.wishes, production: { ...production, ...EDITS[name].take(production, context) } };
  } else if (name in SLIPS) world.slip = { ...world.slip, ...SLIPS[name].take(context) };
  else if (name in USES) USES[name].take(context);
  else if (name in WAITS) wait(world, WAITS[name].take(context));
  else if (name in FAULTS) {
    FAULTS[name].take(context);
    world.applied = undefined;
  } else {
    await COMMANDS[name].take(new Operator(world, step, runs));
    world.slip = {};
  }
  settle(siteOf(world, "production"));
}

/** Throws at the first breach of the invariant. Gives a copy of the world after these steps, and each command's run. */
export async function play(start, steps) {
  const world = copyOf(start);
  const runs = [];
  setTime(world.now);
  for (const step of steps) await take(world, step, runs);
  world.now = Date.now();
  return { world, runs };
}
