// Kills a run right after its nth write has succeeded: for a seeded sample of n or, in the tier `full`, for every n.
import { expect } from "chai";
import { seeded } from "../../bed/fault-proxy.ts";
import { garden, startGroundwork } from "../../bed/index.ts";
import { killsAtEveryWrite, killSeed } from "../../bed/kill-points.ts";
import { withProxies } from "./proxies.ts";

/** Pods reach the garden directly, even when Groundwork goes through a proxy. */
export const direct = { virtualGarden: { internalServer: garden.server } };

/**
 * Returns true if the run was killed, and false if it succeeded with fewer than n writes. Taking the Lease counts as a
 * write.
 */
export function killAfter(n, args, input) {
  let sent = 0;
  let landed = 0;
  let leased = false;
  let run = undefined;
  const decide = ({ isWrite, isLease }) => {
    if (!isWrite || (isLease && leased && sent < n)) return undefined;
    leased ||= isLease;
    if (++sent > n) return "silence";
    return { landed: () => ++landed === n && run.signal("SIGKILL"), answer: sent < n };
  };
  return withProxies(decide, async (proxied) => {
    run = startGroundwork(args, proxied({ ...input, env: { GROUNDWORK_LEASE_SECONDS: "1", ...input.env } }));
    const { code, signal, stderr } = await run.done;
    if (signal !== "SIGKILL") expect(code, stderr).to.equal(0);
    return signal === "SIGKILL";
  });
}

/**
 * Declares a kill test. `attempt(n)` prepares, calls `killAfter(n, …)`, checks that the next run converges, and returns
 * the result of `killAfter`. `writes` is a lower bound for the number of the run's writes. `part: [1, 2]` takes every
 * second write, so that two beds can share the work.
 */
export function killTest(title, { writes, part: [first, stride] = [1, 1] }, attempt) {
  if (killsAtEveryWrite) {
    return it(`${title} converges after a kill at every write`, async function () {
      this.timeout(0);
      let n = first;
      const labelled = (error) =>
        Promise.reject(Object.assign(error, { message: `after write ${n}: ${error.message}` }));
      while (await attempt(n).catch(labelled)) n += stride;
      expect(n).to.be.above(writes);
      console.log(`      ${title}: killed at ${(n - first) / stride} points`);
    });
  }
  const random = seeded(
    [...title].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 2 ** 31, killSeed + first),
  );
  const n = 1 + Math.floor(random() * writes);
  return it(`${title} converges after a kill at write ${n}`, async () =>
    expect(await attempt(n), "killed").to.equal(true));
}
