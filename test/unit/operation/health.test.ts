import { expect } from "chai";
import { withJudgedChecks } from "../../../src/operation/health/checks.ts";
import { judge, unknown } from "../../../src/operation/health/evidence.ts";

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
