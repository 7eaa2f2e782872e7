// The planner against a model of a cluster. Runs are killed at any write, and states are lost or put back.
import { expect } from "chai";
import fc from "fast-check";
import { chainInUse, leafAt, planChain, planRotation, recoverChain } from "../../../src/credentials/index.ts";
import { previousChain } from "../../../src/credentials/certificates/stored.ts";
import { isSignedBy, issueAuthority } from "../../../src/pki/index.ts";
import { DAY, now } from "../pki/fixtures.ts";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 40);
const caSpec = { commonName: "ca", validityMs: 1000 * DAY };
const spec = { commonName: "leaf", usages: ["serverAuth"], validityMs: 100 * DAY };
const theirs = await Promise.all([0, 1, 2].map(() => issueAuthority(caSpec, now)));

const event = fc.record({
  /** Which earlier state is put back first. The first of all is "none". */
  state: fc.option(fc.nat(), { nil: undefined, freq: 2 }),
  restoreFrom: fc.option(fc.nat(), { nil: undefined, freq: 2 }),
  given: fc.option(fc.nat(2), { nil: undefined, freq: 2 }),
  rotate: fc.boolean(),
  /** The run is killed after this many writes. */
  writes: fc.nat(24),
  reversed: fc.boolean(),
});
const verdicts = new Map();
function isTrusted({ crt }, bundle) {
  if (!verdicts.has(crt + bundle)) verdicts.set(crt + bundle, isSignedBy(crt, bundle));
  return verdicts.get(crt + bundle);
}
const pick = (list, index) => list[index % list.length];
const givenOf = ({ given }) => (given === undefined ? undefined : { ...theirs[given], source: "inline", path: [] });

/** One server, whose whole chain is in the state. Two clients learn of its CAs only after it has begun to roll. */
class Server {
  states = [undefined];
  exports = [{}];
  bundles = [];
  pods = [];

  pairs = () => this.bundles.flatMap((bundle) => [this.secret, ...this.pods].map((leaf) => [leaf, bundle]));

  async plan(event) {
    const [bundle] = this.bundles;
    const tls = this.secret && { ...this.secret, origin: "adopted" };
    const exported = pick(this.exports, event.restoreFrom ?? 0);
    const found = recoverChain({
      stored: this.state?.chain,
      remembers: (crt) => this.state.known.includes(crt),
      live: { ca: bundle && { crt: bundle, origin: "adopted" }, tls },
      exported: [exported],
    });
    const { inUse, ...trust } = chainInUse(found, now);
    const rotation = planRotation(event, { changingCA: Boolean(found.stored?.previous), oneAtATime: true });
    const { chain } = await planChain(
      {
        authority: {
          name: "CA",
          spec: caSpec,
          adopts: true,
          given: givenOf(event),
          current: found.current.ca,
          keyLost: found.outdated,
        },
        leaves: { tls: { name: "leaf", spec, mustCover: [], current: found.current.tls, inUse: inUse?.tls } },
        trust: { by: "clients", ...trust },
      },
      { now, rotation },
    );
    if (exported.ca?.key && exported.tls.crt === tls?.crt && chain.leaves.tls.crt === tls.crt) {
      expect(chain.ca.key, "the key that only the exports hold").to.be.a("string");
    }

    const current = { ca: chain.ca, tls: chain.leaves.tls };
    const previous = previousChain(chain.steps[0], inUse ?? current, found.stored?.previous);
    const known = [...(this.state?.known ?? []), current.tls.crt, previous.tls.crt];
    return chain.steps.map((step) => {
      const stored = {
        current,
        ...(["widen", "switch"].includes(step.phase) && { previous }),
        switched: step.phase === "switch",
      };
      const leaf = leafAt(chain, step, "tls");
      return [
        () => this.states.push((this.state = { chain: stored, known })),
        () => (this.secret = leaf),
        () => this.pods.push(leaf),
        ...(event.reversed ? [1, 0] : [0, 1]).map((client) => () => (this.bundles[client] = step.trusted)),
        () => this.exports.push(step.phase === "widen" ? previous : current),
        () => (this.pods = [leaf]),
      ];
    });
  }
}

/** Two workloads that talk to each other. A pod keeps the leaf and the bundle that it started with. */
class Peers {
  states = [undefined];
  secrets = {};
  pods = { left: [], right: [] };

  pairs() {
    const [left, right] = ["left", "right"].map((side) => [...this.pods[side], this.mounted(side)]);
    return left.flatMap((one) =>
      right.flatMap((other) => [
        [one.leaf, other.bundle],
        [other.leaf, one.bundle],
      ]),
    );
  }

  mounted = (side) => ({ leaf: this.secrets[side], bundle: this.secrets.ca });

  async plan(event) {
    const row = (side) => ({ name: side, spec, current: this.secrets[side], inUse: this.secrets[side] });
    const { chain } = await planChain(
      {
        authority: { name: "CA", spec: caSpec, given: givenOf(event), current: this.state?.generated },
        leaves: { left: row("left"), right: row("right") },
        trust: { by: "peers", bundles: [this.secrets.ca, this.state?.trusted], agreed: this.state?.agreed },
      },
      { now, rotation: planRotation(event, {}) },
    );
    const generated = event.given === undefined ? chain.ca : undefined;
    const sides = event.reversed ? ["right", "left"] : ["left", "right"];
    return chain.steps.map((step) => {
      const state = {
        generated,
        trusted: step.trusted,
        agreed: step.phase === "widen" ? this.state?.agreed : chain.ca.crt,
      };
      return [
        () => this.states.push((this.state = state)),
        ...sides.map((side) => () => (this.secrets[side] = leafAt(chain, step, side))),
        () => (this.secrets.ca = step.trusted),
        ...sides.map((side) => () => this.pods[side].push(this.mounted(side))),
        ...sides.map((side) => () => (this.pods[side] = [this.mounted(side)])),
      ];
    });
  }
}

describe("whatever is killed or put back", () => {
  for (const [title, Model] of [
    ["clients trust every certificate that a pod may serve", Server],
    ["peers trust every certificate that the other side may present", Peers],
  ]) {
    it(`${title}, and one whole run settles it`, async () => {
      const property = fc.asyncProperty(fc.array(event, { minLength: 2, maxLength: 6 }), async (events) => {
        const model = new Model();
        for (const write of (await model.plan({})).flat()) write();
        for (const one of [...events, { writes: Infinity }]) {
          if (one.state !== undefined) model.state = pick(model.states, one.state);
          for (const write of (await model.plan(one)).flat().slice(0, one.writes)) {
            write();
            for (const [leaf, bundle] of model.pairs()) expect(isTrusted(leaf, bundle), "trusted").to.equal(true);
          }
        }
        expect(await model.plan({})).to.have.length(1);
      });
      await fc.assert(property, { seed: 1, numRuns: RUNS });
    }).timeout(RUNS * 3000);
  }
});
