// What the tests in the bed and on the node both expect of the current command.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
import { groundwork, succeed, temporaryFolder } from "../bed/index.ts";
import { pemsIn } from "./keys.ts";

/** Exports that are not compared: sentences for people, which may be reworded, and the estimate of etcd's revision. */
const FREE = /^pending\.|\.message$|^virtualGardenKeys\.etcd\.revision$/;

/** These lists may gain entries anywhere, so their entries are not compared by position. */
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

/**
 * Checks that the exports hold everything that the release's exports held. `anew` and `due` name what may have another
 * value.
 */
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

/** Checks that `history` reports everything that the release's own command reported. */
export async function expectHistory(input, released) {
  const { code, stdout, stderr } = await groundwork(["history", "--output=json"], input);
  const { installations, problems } = JSON.parse(stdout);
  expect(code, `${JSON.stringify(problems)} ${stderr}`).to.equal(0);
  expect(leavesOf(installations), "the history").to.include.deep.members(leavesOf(released));
}

/**
 * Returns a function that reconciles and returns the exports. All its runs share one exports file. At first the file
 * holds `text`, which the release wrote and which does not name its owner.
 */
export function reconcilingOver(text, args = ["reconcile"]) {
  const path = join(temporaryFolder(), "exports.yaml");
  if (text !== undefined) writeFileSync(path, text, { mode: 0o600 });
  return async (input) => {
    await succeed(args, { ...input, env: { EXPORTS_PATH: path } });
    return load(readFileSync(path, "utf8"));
  };
}
