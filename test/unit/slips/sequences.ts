// How sequences are drawn, and the landscapes that they start from.
import fc from "fast-check";
import { play } from "./model.ts";
import { COMMANDS, EDITS, FAULTS, SLIPS, USES, WAITS } from "./steps.ts";
import { newWorld } from "./world.ts";

/** Steps as text: `drop:2` has the `pick` 2, `reconcile!5` is killed after five writes, and `reconcile+` repeats. */
export function stepsOf(text) {
  return text.split(" ").map((word) => {
    const [, name, pick = 0, killAfter, repeats] = /^(\w+)(?::(\d+))?(?:!(\d+))?(\+)?$/.exec(word);
    return { do: name, pick: Number(pick), killAfter: killAfter && Number(killAfter), repeats: Boolean(repeats) };
  });
}

function wordOf({ do: name, pick, killAfter, repeats }) {
  return [name, pick && `:${pick}`, killAfter && `!${killAfter}`, repeats && "+"].filter(Boolean).join("");
}

const INSTALL = "swapAllButCluster stagingCluster reconcile reconcile storeRecord anHour";
/** Staging is installed in each, and production has been running for a while. */
const STARTS = {
  unused: "anHour",
  inUse: "createSecret createWidget describeProject rotate reconcile reconcile storeRecord anHour",
  threeMembers: "grow listGarden add:4 reconcile createSecret storeRecord anHour",
  // The request stays in the imports.
  restored: "createSecret grow restore reconcile storeRecord anHour",
  lost: "storeRecord anHour loseCluster",
};

/** By name, each world that a sequence may start from. */
export async function startsWith(controlPlane) {
  const { world: installed, runs: first } = await play({ ...newWorld(), controlPlane }, stepsOf(INSTALL));
  const starts = {};
  for (const [name, text] of Object.entries(STARTS)) {
    const { world, runs } = await play(installed, stepsOf(text));
    const { error } = [...first, ...runs].find((run) => run.error) ?? {};
    if (error) throw new Error(`the start ${name} has failed: ${error.message}`);
    starts[name] = world;
  }
  return starts;
}

function nameAmong(table) {
  return fc.oneof(...Object.entries(table).map(([name, { weight }]) => ({ weight, arbitrary: fc.constant(name) })));
}

const rarely = (arbitrary, nil) => fc.oneof({ weight: 3, arbitrary: fc.constant(nil) }, { weight: 1, arbitrary });
const event = fc.record({ do: nameAmong({ ...EDITS, ...SLIPS, ...FAULTS, ...USES, ...WAITS }), pick: fc.nat(7) });
const command = fc.record({
  do: nameAmong(COMMANDS),
  killAfter: rarely(fc.integer({ min: 1, max: 14 }), undefined),
  repeats: rarely(fc.constant(true), false),
});
const round = fc.tuple(fc.array(event, { maxLength: 5, size: "max" }), command);

/** `[start, steps as text]`, so that a counterexample can be pasted among the known ones. */
export const sequences = fc.tuple(
  fc.constantFrom(...Object.keys(STARTS)),
  fc.array(round, { minLength: 1, maxLength: 3, size: "max" }).map((rounds) => rounds.flat(2).map(wordOf).join(" ")),
);
