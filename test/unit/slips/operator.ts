// Runs the commands of one step, and has each judged.
import { runCommand } from "./commands.ts";
import { judgeQuiet, judgeRepeatedRestore, judgeRun, judgeStores } from "./invariant/index.ts";
import { remember } from "./memory.ts";
import { letGardensWrite } from "./stand-ins/shipper.ts";
import { copyOf, siteOf } from "./world.ts";

const CODE = /loss-[0-9a-f]{12}/;
const LATEST = { text: "latest" };
/** A restore may ask once before it begins, and once for each thing that only its Jobs can find. */
const MOST_QUESTIONS = 3;

/** As a person reads them: from each part's plan, or from a refusal. */
function confirmationsIn({ results, error, prepared, dryRun }) {
  const outcomes = [...results];
  if (results.length === 0 && error) outcomes.push({ error });
  if (dryRun && prepared?.plan) outcomes.push({ value: prepared.plan });
  return outcomes.flatMap(({ value, error }) => {
    const text = error?.message ?? value.losses?.join("\n");
    const code = error ? CODE.exec(text)?.[0] : value.confirmation?.code;
    return code ? { code, text } : [];
  });
}

export class Operator {
  constructor(world, step, runs) {
    this.world = world;
    this.step = step;
    this.runs = runs;
  }

  async #run(operation, { plan, confirmations = [], ...flags } = {}) {
    const { world } = this;
    const site = siteOf(world, "production");
    letGardensWrite(site);
    judgeStores(world, site.fileLog);
    world.hasUnsealed ||= world.wishes.production.sealed === false;
    const before = copyOf(world);
    const codes = confirmations.map(({ code }) => code);
    const { target = LATEST } = world.given;
    const run = await runCommand(world, operation, { ...flags, codes, target });
    run.plan = plan;
    run.confirmed = confirmations;
    // A code that has served for one restore confirms no other.
    run.confirmedText = confirmations
      .flatMap(({ code, text }) => (world.usedCodes.includes(code) ? [] : text))
      .join("\n");
    run.confirmations = confirmationsIn(run);
    run.hasSucceeded = !run.error && !run.wasKilled;
    run.isComplete = run.hasSucceeded && run.results.every(({ value }) => !value.pending?.length);
    run.isReconciling = operation === "reconcile" || (operation === "restore" && !flags.dryRun);
    run.hasRestored = run.fileLog.some(({ id, after }) => id.endsWith("/new.etcd") && after);
    this.runs.push(run);
    judgeRun(before, world, run);
    remember(world, before, run);
    return run;
  }

  #write(operation, flags) {
    return this.#run(operation, { ...flags, killAfter: this.step.killAfter });
  }

  read(operation, flags) {
    return this.#run(operation, flags);
  }

  async reconcile(flags) {
    const run = await this.#write("reconcile", flags);
    if (run.isComplete && this.step.repeats) judgeQuiet(await this.#run("reconcile"));
    return run;
  }

  delete(flags) {
    return this.#write("delete", flags);
  }

  backup() {
    return this.#write("backup");
  }

  async restore(flags = {}) {
    const { world } = this;
    world.lastCommand = { slip: world.slip, given: world.given, flags };
    const run = await this.#write("restore", flags);
    if (run.isComplete && this.step.repeats) judgeRepeatedRestore(await this.#run("restore", flags));
    return run;
  }

  /** The last `restore` from the shell's history, with all its flags. */
  restoreAgain() {
    const { flags, ...typed } = this.world.lastCommand ?? {};
    Object.assign(this.world, typed);
    return this.restore(flags);
  }

  async confirmingRefusal(command) {
    let confirmations = [];
    for (let asked = 0; asked <= MOST_QUESTIONS; asked++) {
      const run = await command({ confirmations });
      if (run.confirmations.length === 0) return;
      confirmations = [...confirmations, ...run.confirmations];
    }
    throw new Error(`the command still asks, after these codes:\n${confirmations.map(({ text }) => text).join("\n")}`);
  }
}
