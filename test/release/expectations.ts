// What the tests in the bed and on the node both ask of the current command.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
import { groundwork, succeed, temporaryFolder } from "../bed/index.ts";
import { pemsIn } from "./keys.ts";

/** Sentences for people, which may be reworded, and the estimate of etcd's revision. */
const FREE = /^pending\.|\.message$|^virtualGardenKeys\.etcd\.revision$/;

/** These lists may grow anywhere, so their entries do not go by position. */
function stepOf(path, key, inner) {
  if (path.endsWith("conditions")) return inner.type;
  return path.endsWith(".known") ? inner : key;
}

/** `[path, value]` for each plain value. */
export function leavesOf(value, path = "") {
  if (typeof value !== "object" || value === null) return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) =>
    leavesOf(inner, (path && `${path}.`) + stepOf(path, key, inner)),
  );
}

/** The exports hold all that the release's did. `anew` and `due` say what may have another value. */
export function expectExports(exports, released, { anew = [] } = {}, due = { names: [], expiries: [] }) {
  expect(exports).to.include.keys(Object.keys(released));
  expect(exports.pending, `pending: ${exports.pending.join("\n")}`).to.have.length(released.pending.length);
  const current = new Map(leavesOf(exports));
  const isDue = (value) => due.expiries.includes(value) || due.names.some((name) => pemsIn(value).has(name));
  for (const [path, value] of leavesOf(released)) {
    const mayDiffer = anew.includes(path.split(".")[0]) || FREE.test(path) || isDue(value);
    if (mayDiffer) expect(current.get(path), `the export ${path}`).to.be.a(typeof value);
    else expect(current.get(path), `the export ${path}`).to.equal(value);
  }
}

/** `history` tells all that the release's own command told. */
export async function expectHistory(input, released) {
  const { code, stdout, stderr } = await groundwork(["history", "--output=json"], input);
  const { installations, problems } = JSON.parse(stdout);
  expect(code, `${JSON.stringify(problems)} ${stderr}`).to.equal(0);
  expect(leavesOf(installations), "the history").to.include.deep.members(leavesOf(released));
}

/**
 * Gives a function that reconciles, and gives the exports. All its runs have one exports file, which at first holds
 * `text`: what the release had written there, with no mark of its owner.
 */
export function reconcilingOver(text, args = ["reconcile"]) {
  const path = join(temporaryFolder(), "exports.yaml");
  if (text !== undefined) writeFileSync(path, text, { mode: 0o600 });
  return async (input) => {
    await succeed(args, { ...input, env: { EXPORTS_PATH: path } });
    return load(readFileSync(path, "utf8"));
  };
}
