import { expect } from "chai";
import { checkSeeds } from "../../../src/components/gardenlet/diagnosis/seeds.ts";
import { ApiError } from "../../../src/kube/errors.ts";
import { troublesOf } from "../../../src/kube/workloads/diagnose.ts";
import { causeOf } from "../../../src/operation/diagnosis/links.ts";
import { withJudgedChecks } from "../../../src/operation/health/checks.ts";
import { judge, unknown } from "../../../src/operation/model/evidence.ts";
import { hiddenFault } from "../../../src/operation/health/hidden-faults.ts";
import { container, evidence as podEvidence, pod } from "../kube/pod-samples.ts";

const now = new Date("2027-01-31T12:00:00Z");
const ready = { state: "ready" };
const heartbeat = (secondsAgo, more) => ({
  what: "the last heartbeat",
  at: secondsAgo === undefined ? undefined : new Date(+now - secondsAgo * 1000),
  shelfLifeMs: 40_000,
  ...more,
});

describe("a verdict on health", () => {
  const cases = [
    ["what the run has seen itself", ready, undefined, "ready"],
    ["evidence at the end of its shelf life", ready, heartbeat(40), "ready"],
    ["a clock that is a little ahead", ready, heartbeat(-60), "ready"],
    [
      "stale evidence",
      ready,
      heartbeat(41, { remedy: "Read its log." }),
      "waiting: the last heartbeat is 41 s old (2027-01-31T11:59:19Z), and should be at most 40 s old. Read its log.",
    ],
    ["no evidence", ready, heartbeat(undefined), "waiting: unknown: the last heartbeat could not be seen"],
    ["a time that is none", ready, heartbeat(NaN), "waiting: unknown: the last heartbeat could not be seen"],
    ["a time far ahead", ready, heartbeat(-3600), "waiting: unknown: the last heartbeat has a time in the future"],
    ["a shelf life that is none", ready, heartbeat(1, { shelfLifeMs: NaN }), "waiting: the last heartbeat is 1 s old"],
    ["what could not be asked", unknown("it is silent"), heartbeat(1), "waiting: unknown: it is silent"],
    [
      "old trouble",
      { state: "failed", reason: "it has crashed" },
      heartbeat(720 * 3600),
      "failed: it has crashed; the last heartbeat is 720 h old",
    ],
  ];
  for (const [title, readiness, evidence, expected] of cases) {
    it(`on ${title}`, () => {
      const { state, reason } = judge({ readiness, evidence }, now);
      expect([state, reason].filter(Boolean).join(": ").slice(0, expected.length)).to.equal(expected);
    });
  }

  it("warns of what is stale or has failed, and not of what a run may wait for", () => {
    const check = (name, readiness, evidence) => ({
      ref: { apiVersion: "v1", kind: "Seed", name },
      readiness,
      evidence,
    });
    const checks = [
      check("fresh", ready, heartbeat(1)),
      check("stale", ready, heartbeat(300)),
      check("new", ready, heartbeat(undefined)),
      check("starting", { state: "waiting", reason: "it is starting" }),
      check("failed", { state: "failed", reason: "it has crashed" }),
    ];
    const warnings = [];
    const judged = withJudgedChecks({ checks }, now, (text) => warnings.push(text)).checks;
    expect(judged.map(({ readiness }) => readiness.state).join()).to.equal("ready,waiting,waiting,waiting,failed");
    expect(warnings.map((text) => text.split(":")[0])).to.deep.equal(["Seed/stale", "Seed/failed"]);
  });
});

describe("what only looks healthy", () => {
  const deployment = (replicas) => ({ apiVersion: "apps/v1", kind: "Deployment", spec: { replicas } });
  const claim = (phase) => ({ apiVersion: "v1", kind: "PersistentVolumeClaim", status: { phase } });
  const cases = [
    ["a Deployment that was scaled to 0", deployment(2), deployment(0), "it is scaled to 0"],
    ["a Deployment that an autoscaler has grown", deployment(2), deployment(4), undefined],
    ["a Deployment that should have no pod", deployment(0), deployment(0), undefined],
    ["a claim that has lost its volume", claim(), claim("Lost"), "its volume is gone"],
    ["a claim that waits for its first pod", claim(), claim("Pending"), undefined],
  ];
  for (const [title, desired, live, reason] of cases)
    it(`${title}: ${reason ?? "no fault"}`, () => expect(hiddenFault(desired, live)?.reason).to.equal(reason));

  it("a pod on a silent node, whose containers were ready when last seen", () => {
    const conditions = [
      { type: "ContainersReady", status: "True" },
      { type: "Ready", status: "False" },
    ];
    const pods = [pod({ conditions, ...container({ running: {} }, { ready: true }) })];
    expect(troublesOf(podEvidence({ pods }))[0].reason).to.include("has stopped reporting");
  });

  it("a link that was not checked, with no fault to explain that", () =>
    expect(causeOf([{ name: "seeds", state: "unchecked", checks: [] }])).to.include({
      link: "seeds",
      state: "unknown",
    }));

  it("a Seed whose Lease may not be read, while nothing keeps its conditions current", async () => {
    const seed = {
      kind: "Seed",
      metadata: { name: "one" },
      status: { conditions: [{ type: "GardenletReady", status: "True" }] },
    };
    const standIn = {
      clock: { now: () => now },
      list: async ({ kind }) => (kind === "Seed" ? [seed] : Promise.reject(new ApiError("list", 403, "forbidden"))),
    };
    const stateWhile = async (isWatched) => (await checkSeeds(standIn, async () => isWatched))[0].state;
    expect(await stateWhile(true)).to.equal("ok");
    expect(await stateWhile(false)).to.equal("unknown");
  });
});
