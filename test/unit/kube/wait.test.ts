import { expect } from "chai";
import { listSome } from "../../../src/kube/list-some.ts";
import { pollUntil } from "../../../src/kube/wait.ts";

/** Polls through these reasons. Each attempt takes one second on a stand-in clock. */
async function poll(reasons, patience) {
  const left = [...reasons];
  let now = 0;
  performance.now = () => now;
  try {
    const reason = await pollUntil({ signal: new AbortController().signal, pauseMs: 0, patience }, async () => {
      now += 1000;
      return left.shift();
    });
    return { reason, attempts: now / 1000 };
  } finally {
    delete performance.now;
  }
}

describe("polling", () => {
  for (const [title, reasons, patience, reason, attempts] of [
    ["ends at once if nothing is awaited", "", { ms: 0 }, undefined, 1],
    ["goes on without limit if it has no patience of its own", "aaaa", undefined, undefined, 5],
    ["gives the last reason when its patience runs out", "abcd", { ms: 3000 }, "c", 3],
    ["can count from the last change", "aabbccc", { ms: 2000, sinceLastChange: true }, "c", 7],
    ["can have a patience for each reason", "aaaab", { ms: (why) => (why === "b" ? 0 : 9000) }, "b", 5],
  ]) {
    it(title, async () => expect(await poll(reasons, patience)).to.deep.equal({ reason, attempts }));
  }
});

describe("a shortened list", () => {
  for (const [items, separator, text] of [
    ["ab", undefined, "a, b"],
    ["abcd", undefined, "a, b and 2 more"],
    ["abc", "\n  ", "a\n  b\n  and 1 more"],
  ]) {
    it(JSON.stringify(text), () => expect(listSome([...items], 2, separator)).to.equal(text));
  }
});
