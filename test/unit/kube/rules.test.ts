import { expect } from "chai";
import { ApiError } from "../../../src/kube/errors.ts";
import { objectPath, pluralOf } from "../../../src/kube/paths.ts";
import { readinessRule } from "../../../src/kube/readiness.ts";
import { attemptTimeout, parseRetryAfter, retryPause } from "../../../src/kube/connection/retry.ts";

describe("readiness", () => {
  const deployment = (status, generation = 1) => ({
    metadata: { generation },
    spec: { replicas: 2 },
    status: { observedGeneration: 1, ...status },
  });
  const counts = (replicas, updatedReplicas, availableReplicas) => ({ replicas, updatedReplicas, availableReplicas });
  const stalled = { conditions: [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }] };
  const available = (status) => ({ status: { conditions: [{ type: "Available", status }] } });
  for (const [title, kind, live, state] of [
    ["a finished roll-out", "Deployment", deployment(counts(2, 2, 2)), "ready"],
    ["the status of an earlier generation", "Deployment", deployment(counts(2, 2, 2), 2), "waiting"],
    ["only old pods available (D27)", "Deployment", deployment(counts(3, 1, 2)), "waiting"],
    ["an old pod that is left", "Deployment", deployment(counts(3, 2, 3)), "waiting"],
    ["a stalled roll-out", "Deployment", deployment({ ...counts(3, 1, 2), ...stalled }), "failed"],
    ["an APIService without conditions (D27)", "APIService", { status: {} }, "waiting"],
    ["an unavailable APIService", "APIService", available("False"), "waiting"],
    ["an available APIService", "APIService", available("True"), "ready"],
  ]) {
    it(`is ${state} for ${title}`, () => expect(readinessRule(kind)(live).state).to.equal(state));
  }
});

describe("retries", () => {
  const answer = (status, detail = "no", retryAfterMs) => new ApiError("read", status, detail, retryAfterMs);
  const broken = (code) => Object.assign(new Error(code), { code });
  for (const [title, failure, again] of [
    ["a 500", { error: answer(500) }, true],
    ["a tenth 500", { error: answer(500), serverErrors: 10 }, false],
    [
      "a webhook that is restarting",
      { error: answer(500, "failed calling webhook"), serverErrors: 20, elapsedMs: 60_000 },
      true,
    ],
    ["a 429, however often", { error: answer(429), attempt: 99 }, true],
    ["a 403", { error: answer(403) }, false],
    ["a first 500 after many broken connections", { error: answer(500), attempt: 12 }, true],
    ["a 409", { error: answer(409) }, false],
    ["an untrusted certificate", { error: broken("UNABLE_TO_VERIFY_LEAF_SIGNATURE") }, false],
    ["a server that is restarting", { error: broken("ECONNREFUSED"), attempt: 15, elapsedMs: 60_000 }, true],
    ["a server that never answered", { error: broken("ECONNREFUSED"), attempt: 6, reached: false }, false],
  ]) {
    it(`${again ? "follow" : "do not follow"} ${title}`, () =>
      expect(
        retryPause({ attempt: 1, serverErrors: 1, elapsedMs: 0, reached: true, ...failure }, 0.5) !== undefined,
      ).to.equal(again));
  }

  it("wait as long as Retry-After asks", () => {
    expect(retryPause({ error: answer(429, "slow", 7000), attempt: 1, elapsedMs: 0, reached: true }, 0)).to.equal(7000);
    const given = ["3", "Thu, 01 Jan 1970 00:00:09 GMT", "soon", undefined];
    expect(given.map((header) => parseRetryAfter(header, 1000))).to.deep.equal([3000, 8000, undefined, undefined]);
  });

  it("give a silent server more time each attempt", () =>
    expect([0, 1, 2, 9].map((silences) => attemptTimeout(5000, silences))).to.deep.equal([
      5000, 10_000, 20_000, 60_000,
    ]));
});

describe("paths", () => {
  it("need no discovery", () =>
    expect(["Endpoints", "NetworkPolicy", "PriorityClass", "Gateway"].map(pluralOf)).to.deep.equal([
      "endpoints",
      "networkpolicies",
      "priorityclasses",
      "gateways",
    ]));

  it("keep a name a name", () =>
    expect(objectPath({ apiVersion: "v1", kind: "Secret", namespace: "a", name: "../b?c" })).to.equal(
      "/api/v1/namespaces/a/secrets/..%2Fb%3Fc",
    ));
});
