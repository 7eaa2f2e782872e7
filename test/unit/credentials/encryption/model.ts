// Takes a sequence of steps with the real planner, makes the writes that the engine would, and checks each.
import { isDeepStrictEqual } from "node:util";
import { planEncryption } from "../../../../src/credentials/encryption/index.ts";
import { afterRun } from "../../../../src/credentials/encryption/state.ts";
import { Judge } from "./invariant.ts";
import { accidents, canRead, ciphersOf, edits, FURTHER, newWorld, pick, store, USUAL } from "./world.ts";

export const run = { do: "run" };
export const rotate = { do: "rotate" };
export const own = (keys) => ({ do: "own", keys: keys.split(" ") });
/** A step that goes back over this many steps or, for `restoreFrom`, exports files. 0 is the last. */
export const back = (what, count) => ({ do: what, back: count });

const server = {
  resources: [USUAL],
  stores: (pattern) => pattern === "*.*" || pattern.endsWith(".gardener.cloud"),
  names: { block: "server", secret: "the Secret", record: "record" },
};

function planFor({ state, secret, record, pods, imports }, second) {
  return planEncryption({
    ...imports,
    stored: state?.encryption,
    mounted: secret,
    secret,
    record,
    known: new Set([...(state?.known ?? []), ...(record?.known ?? [])]),
    trace: state || record || pods.length > 0 ? "a trace" : undefined,
    server,
    now: new Date(second * 1000),
  });
}

/** Yields after each write with what it was. `end` is "timeout" in the rewriting, or "unkept" exports. */
function* writesOf(world, { steps, known }, end) {
  let reached, rules;
  const save = (encryption) => {
    reached = encryption;
    world.state = { encryption, known };
    return "state";
  };
  stages: for (const step of steps) {
    ({ rules } = step);
    yield save(step.state);
    world.record = { ...step.record, known };
    yield "record";
    world.secret = rules;
    yield "secret";
    world.pods = [...world.pods, rules];
    store(world);
    yield "new pods";
    world.pods = [rules];
    yield "old pods gone";

    for (const resource of [FURTHER, USUAL].filter((one) => step.rewrite?.includes(one))) {
      const done = reached.change.progress?.done ?? [];
      if (done.includes(resource)) continue;
      // The API server cannot list a resource of which it cannot read one object.
      if (world.etcd.some((object) => object.resource === resource && !canRead(rules, object))) return;
      const others = world.etcd.filter((object) => object.resource !== resource);
      world.etcd = [...others, { resource, cipher: ciphersOf(rules, resource)[0] }];
      yield "objects";
      yield save({ ...reached, change: { ...reached.change, progress: { done: [...done, resource] } } });
      if (end === "timeout") break stages;
    }
  }
  world.exported = { rules, retired: reached.retired };
  if (end !== "unkept") world.files = [...world.files, world.exported];
  yield "exports";
  yield save(afterRun(reached, end !== "unkept"));
}

/** A number as `end` kills the run after that many writes. */
function runOnce(world, judge, { end, second = 1000 * world.backups.length }) {
  const plan = planFor(world, second);
  const refused = "refusal" in plan || plan.badNames.length > 0;
  judge.planned(plan, refused);
  if (refused) return { refused, plan };
  let count = 0;
  for (const write of writesOf(world, plan, end)) {
    judge.wrote(write);
    if (++count === end) break;
  }
  return { refused, plan };
}

function befall(world, judge, step) {
  Object.assign(world, accidents[step.do](world, pick(world.backups, step.back ?? 0) ?? world));
  store(world);
  judge.befell(step.do);
}

/** Enough for a change under way, the next one in two runs, and a named key that it has retired. */
const MOST_RUNS = 6;

/** The same imports, again and again, end in a refusal, an object that nothing can read, or a run that changes nothing. */
function comeToRest(world, judge) {
  for (let count = 0; count < MOST_RUNS; count++) {
    const before = world.state?.encryption;
    world.exported = undefined;
    const { refused, plan } = runOnce(world, judge, { second: 1000 * (world.backups.length + count) });
    if (refused || !world.exported) return;
    if (!plan.steps[0].state.change && isDeepStrictEqual(world.state.encryption, before)) return judge.rested();
  }
  throw new Error("quiet: the runs never come to rest");
}

/** Throws at the first breach of the invariant. Gives the world, and for each run `{ refused, plan, exported }`. */
export function play({ virtual, steps }) {
  const world = newWorld(virtual);
  const judge = new Judge(world);
  const runs = [];
  for (const step of steps) {
    if (step.do in accidents) befall(world, judge, step);
    else {
      world.imports = { ...world.imports, ...edits[step.do](world, step) };
      world.exported = undefined;
      runs.push({ ...runOnce(world, judge, step), exported: world.exported });
    }
    world.backups = [...world.backups, { ...world }];
  }
  comeToRest(world, judge);
  return { world, runs };
}
