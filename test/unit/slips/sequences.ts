// How sequences are drawn, and the landscapes that they start from.
import fc from "fast-check";
import { kindOf } from "../../../src/operation/model/failure.ts";
import { makePeople } from "./keys.ts";
import { play } from "./model.ts";
import { dropAgentScript, rememberCrypto, remembering } from "./remembering.ts";
import { replaceClock, setTime } from "./stand-ins/clock.ts";
import { replaceControlPlane } from "./stand-ins/control-plane.ts";
import { replaceNetwork } from "./stand-ins/network.ts";
import { restoreAll } from "./stand-ins/replace.ts";
import { BACKUP_COMMANDS, COMMANDS, EDITS, FAULTS, KEYS, SLIPS, TARGETS, USES, WAITS } from "./steps/index.ts";
import { newWorld } from "./world.ts";

/** Steps as text: `drop:2` has the `pick` 2, `reconcile!5` is killed after five writes, and `reconcile+` repeats. */
export function stepsOf(text) {
  return text.split(" ").map((word) => {
    const [, name, pick = 0, killAfter, repeats] = /^(\w+)(?::(\d+))?(?:!(\d+))?(\+)?$/.exec(word);
    return { do: name, pick: Number(pick), killAfter: killAfter && Number(killAfter), repeats: Boolean(repeats) };
  });
}

export function endingOf({ error, wasKilled, confirmations }) {
  if (wasKilled) return "killed";
  if (!error) return "done";
  return confirmations.length > 0 ? "asks" : kindOf(error);
}

function wordOf({ do: name, pick, killAfter, repeats }) {
  return [name, pick && `:${pick}`, killAfter && `!${killAfter}`, repeats && "+"].filter(Boolean).join("");
}

const INSTALL = "swapAllButCluster stagingCluster reconcile reconcile storeRecord anHour";
/** Staging is installed in each, and production has been running for a while. */
const STARTS = {
  unused: "anHour",
  inUse: "createSecret createWidget describeProject rotate reconcile reconcile storeRecord anHour",
  threeMembers: "grow seal listGarden add:4 reconcile createSecret storeRecord anHour",
  // The request stays in the imports.
  restored: "createSecret grow restore reconcile storeRecord anHour",
  lost: "storeRecord anHour loseCluster",
  sealed: "seal setSealed rotate reconcile storeRecord anHour setSealed:1 reconcile storeRecord storeRecord",
  sealedAndLost: "seal rotate reconcile storeRecord anHour storeRecord loseCluster",
  noQuorum: "grow reconcile storeRecord lastRecord loseOtherVolumes:1",
};

async function reach(start, text) {
  const { world, runs } = await play(start, stepsOf(text));
  const { error } = runs.find((run) => run.error) ?? {};
  if (error) throw new Error(`a start has failed in "${text}": ${error.message}`);
  return world;
}

const installed = remembering(async () => {
  await makePeople();
  setTime(Date.parse("2025-01-05T09:30:00Z"));
  return reach(newWorld(), INSTALL);
});
const startOf = remembering(async (name) => reach(await installed(), STARTS[name]));

/** Like `play`, from the start of this name. */
export async function playFrom(start, text) {
  return play(await startOf(start), stepsOf(text));
}

/** For a `describe`: puts the stand-ins in place during its tests. */
export function useStandIns() {
  before(() => {
    replaceClock();
    replaceNetwork();
    replaceControlPlane(process.env.SLIP_CONTROL_PLANE === "real");
    rememberCrypto();
    dropAgentScript();
  });
  after(restoreAll);
}

function nameAmong(table) {
  return fc.oneof(...Object.entries(table).map(([name, { weight }]) => ({ weight, arbitrary: fc.constant(name) })));
}

const rarely = (arbitrary, nil) => fc.oneof({ weight: 3, arbitrary: fc.constant(nil) }, { weight: 1, arbitrary });
const events = (table, maxLength) =>
  fc.array(fc.record({ do: nameAmong(table), pick: fc.nat(7) }), { maxLength, size: "max" });
const command = (table, mostWrites) =>
  fc.record({
    do: nameAmong(table),
    killAfter: rarely(fc.integer({ min: 1, max: mostWrites }), undefined),
    repeats: rarely(fc.constant(true), false),
  });

const everyday = fc.tuple(
  events({ ...EDITS, ...SLIPS, ...FAULTS, ...USES, ...WAITS }, 5),
  rarely(events(KEYS, 1), []),
  command(COMMANDS, 14),
);
const recovery = fc.tuple(
  events({ ...FAULTS, ...WAITS, storeRecord: USES.storeRecord, lastRecord: USES.lastRecord }, 2),
  rarely(events({ ...EDITS, ...SLIPS }, 2), []),
  events(KEYS, 1),
  events(TARGETS, 1),
  command(BACKUP_COMMANDS, 70),
);
const round = fc.oneof(everyday, recovery);

/** `[start, steps as text]`, so that a counterexample can be pasted among the known ones. */
export const sequences = fc.tuple(
  fc.constantFrom(...Object.keys(STARTS)),
  fc.array(round, { minLength: 1, maxLength: 3, size: "max" }).map((rounds) => rounds.flat(2).map(wordOf).join(" ")),
);
