import { expect } from "chai";
import { chainInUse, recoverChain } from "../../../src/credentials/index.ts";
import { authority, certificate, now } from "../pki/fixtures.ts";

async function chainOf(name, dates) {
  const ca = await authority(name, dates);
  return { ca, tls: await certificate(name, { issuer: ca, ...dates }) };
}
const chains = { a: await chainOf("a"), b: await chainOf("b"), early: await chainOf("early", { from: 1 }) };
const { a, b, early } = chains;
const namesIn = (text = "", slot = "ca") => Object.keys(chains).filter((name) => text.includes(chains[name][slot].crt));
const live = (leaf, ...trusted) => ({ tls: leaf?.tls, ca: { crt: trusted.map(({ ca }) => ca.crt).join("") } });

describe("what a server has, by its state, its live objects and the exports", () => {
  const switching = { current: b, previous: a, switched: true };
  // The outcome: the CA to start from, whether its key is known, the leaf in use, and all that must stay trusted.
  for (const [title, sources, outcome] of [
    ["they agree", { stored: { current: a }, live: live(a, a) }, "a key a a"],
    ["only the bundle knows another CA", { stored: { current: a }, live: live(a, a, b) }, "a key a a,b"],
    ["the state is older", { stored: { current: a }, live: live(b, b) }, "b none b b outdated"],
    [
      "the state is older than the exports",
      { stored: { current: a }, live: live(b, b), exported: [b] },
      "b key b b outdated",
    ],
    [
      "state and Secret are older than the exports",
      { stored: { current: a }, live: live(a, b), exported: [b] },
      "b key b b outdated",
    ],
    ["the live objects are older", { stored: { current: b }, remembers: () => true, live: live(a, a) }, "b key a a,b"],
    ["the exports are older", { stored: { current: b }, live: live(b, b), exported: [a] }, "b key b b"],
    [
      "the state is from before the switch",
      { stored: { ...switching, switched: false }, live: live(b, b) },
      "b key b a,b",
    ],
    ["the state is ahead of the Secret", { stored: switching, live: live(a, a, b) }, "b key a a,b"],
    ["the Secret is gone in a switch", { stored: switching, live: live(undefined, a, b) }, "b key b a,b"],
    ["the state is lost in a switch", { live: live(b, a, b), exported: [b] }, "b key b a,b"],
    [
      "the new leaf does not work yet",
      { stored: { ...switching, current: early }, live: live(early, a, early) },
      "early key a a,early",
    ],
  ]) {
    it(`is "${outcome}" where ${title}`, () => {
      const found = recoverChain({ remembers: () => false, exported: [], ...sources });
      const { inUse, bundles } = chainInUse(found, now);
      const { crt, key } = found.current.ca;
      const seen = [namesIn(crt), key ? "key" : "none", namesIn(inUse.tls.crt, "tls"), namesIn(bundles.join(""))];
      expect([...seen, ...(found.outdated ? ["outdated"] : [])].join(" ")).to.equal(outcome);
    });
  }
});
