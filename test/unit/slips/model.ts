// Takes a sequence of steps, and has each judged.
import { judgeStores } from "./invariant/index.ts";
import { Operator } from "./operator.ts";
import { setTime } from "./stand-ins/clock.ts";
import { settle } from "./stand-ins/controllers.ts";
import { runSchedules } from "./stand-ins/jobs.ts";
import { letGardensWrite } from "./stand-ins/shipper.ts";
import { BACKUP_COMMANDS, COMMANDS, EDITS, FAULTS, KEYS, SLIPS, TARGETS, USES, WAITS } from "./steps/index.ts";
import { CLUSTERS, copyOf, siteOf } from "./world.ts";

const GIVEN = { ...KEYS, ...TARGETS };

function wait(site, { ms, fate }) {
  const { world } = site;
  letGardensWrite(site);
  setTime(Date.now() + ms);
  letGardensWrite(site);
  for (const cluster of CLUSTERS) runSchedules({ ...site, storage: world.clusters[cluster] }, fate);
  if (fate === "runs") world.hasUnseenDamage = false;
}

async function take(world, step, runs) {
  const name = step.do;
  const site = siteOf(world, "production");
  const context = { world, site, storage: site.storage, pick: step.pick ?? 0 };
  if (name in EDITS) {
    const { production } = world.wishes;
    world.wishes = { ...world.wishes, production: { ...production, ...EDITS[name].take(production, context) } };
  } else if (name in SLIPS) world.slip = { ...world.slip, ...SLIPS[name].take(context) };
  else if (name in GIVEN) world.given = { ...world.given, ...GIVEN[name].take(context) };
  else if (name in USES) USES[name].take(context);
  else if (name in WAITS) wait(site, WAITS[name].take(context));
  else if (name in FAULTS) {
    FAULTS[name].take(context);
    world.applied = undefined;
    world.faults = [...world.faults, name];
  } else {
    await (COMMANDS[name] ?? BACKUP_COMMANDS[name]).take(new Operator(world, step, runs));
    world.slip = {};
    world.given = {};
  }
  settle({ ...site, storage: world.clusters.production });
  judgeStores(world, site.fileLog);
}

/** Throws at the first breach of the invariant. Gives a copy of the world after these steps, and each command's run. */
export async function play(start, steps) {
  const runs = [];
  const world = copyOf(start);
  setTime(world.now);
  for (const step of steps) await take(world, step, runs);
  world.now = Date.now();
  return { world, runs };
}
