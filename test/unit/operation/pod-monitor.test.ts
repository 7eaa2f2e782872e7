import { expect } from "chai";
import { PodMonitor } from "../../../src/operation/waiting/pod-monitor.ts";

const pod = { metadata: { uid: "1" } };
const trouble = (kind, outlook, more = {}) => ({ kind, outlook, pod, ...more });
const crash = (count, retrying, ranSeconds = 0) =>
  trouble("crash", "stuck", { retrying, crashes: { count, ranMs: ranSeconds * 1000 } });

/** The second at which the run fails, if `at(second)` is the trouble then. Anything begins just after a look. */
function failsAt(at, mayRecover = false) {
  const monitor = new PodMonitor(30_000, mayRecover);
  for (let ms = monitor.pauseMs; ms <= 900_000; ms += monitor.pauseMs) {
    if (monitor.fatal([at(ms / 1000)].filter(Boolean), ms)) return ms / 1000;
  }
  return undefined;
}

/** A program that ends after `seconds`. The kubelet restarts it at once, and then after 10, 20, 40 … seconds. */
const crashLoop = (seconds) => (now) => {
  for (let count = 1, ended = 0; ; count++) {
    const restart = ended + (count === 1 ? 0 : 10 * 2 ** (count - 2));
    ended = restart + seconds;
    if (now < ended) return crash(count, now >= restart, seconds);
  }
};

describe("with a pod grace of 30 s, a run", () => {
  const failedAttempt = (count) => ({
    ...crash(count, false),
    pod: { metadata: { uid: count }, status: { phase: "Failed" } },
  });
  for (const [title, at, expected, mayRecover] of [
    ["an image that cannot be pulled", () => trouble("image", "stuck"), 30],
    ["a pull that fails for 25 s", (now) => now < 25 && trouble("image", "stuck"), undefined],
    ["a long pull after one that failed", (now) => trouble("image", "stuck", { retrying: now > 10 }), undefined],
    ["a slow pod", () => trouble("unready", "slow"), undefined],
    ["a node that may or may not come", () => trouble("schedule", "unsure"), 360],
    ["a bound claim that the scheduler sees after 330 s", (now) => now <= 330 && trouble("claim", "unsure"), undefined],
    ["a node that is ordered after 20 s", (now) => trouble("schedule", now < 20 ? "stuck" : "slow"), undefined],
    ["a claim that fails after 60 s", (now) => trouble("claim", now <= 60 ? "unsure" : "stuck"), 90],
    ["a program that ends at once", crashLoop(1), 30],
    ["a program that ends after 15 s", crashLoop(15), 15],
    ["a program that waits 22 s for etcd", crashLoop(22), 24],
    ["a program that a probe stops every 45 s", (now) => crash(1 + Math.floor(now / 45), true, 45), 45],
    ["three more crashes in 9 s", (now) => crash(now / 3, false), 12],
    ["one crash, and then a slow start", (now) => crash(1, now > 5), undefined],
    ["two crashes, and then a slow start", (now) => crash(now < 5 ? 1 : 2, now > 12), undefined],
    ["crashes between which it counts as ready", (now) => now % 12 !== 0 && crash(1, false), 30],
    ["two crashes a minute apart", (now) => (now === 3 || now === 63) && crash(now, false), undefined],
    ["a Job whose attempts fail", (now) => failedAttempt(now < 15 ? 1 : 2), 30],
    ["a back-off from what the run has repaired", () => crash(9, false), 360, true],
    ["a new trouble after what the run has repaired", (now) => now > 30 && crash(1, false), 60, true],
  ]) {
    it(`${expected ? `fails after ${expected} s on` : "bears"} ${title}`, () =>
      expect(failsAt(at, mayRecover)).to.equal(expected));
  }
});
