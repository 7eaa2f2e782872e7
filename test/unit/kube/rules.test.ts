import { expect } from "chai";
import { ApiError } from "../../../src/kube/errors.ts";
import { objectPath } from "../../../src/kube/paths.ts";
import { knownKind, pluralOf, readinessRule } from "../../../src/kube/kinds.ts";
import { attemptTimeout, parseRetryAfter, retryPause } from "../../../src/kube/connection/retry.ts";
import { typeOf } from "./types.ts";

describe("readiness", () => {
  const deployment = (status, generation = 1) => ({
    metadata: { generation },
    spec: { replicas: 2 },
    status: { observedGeneration: 1, ...status },
  });
  const counts = (replicas, updatedReplicas, availableReplicas) => ({ replicas, updatedReplicas, availableReplicas });
  const stalled = { conditions: [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }] };
  const available = (status) => ({ status: { conditions: [{ type: "Available", status }] } });
  const set = (status, updateStrategy) => ({ ...deployment(status), spec: { replicas: 3, updateStrategy } });
  const job = (type) => ({ status: { conditions: [{ type, status: "True" }] } });
  for (const [title, kind, live, state] of [
    ["a new StatefulSet", "StatefulSet", { metadata: { generation: 1 }, spec: {}, status: {} }, "waiting"],
    ["a StatefulSet with an old pod", "StatefulSet", set(counts(3, 2, 3)), "waiting"],
    ["a StatefulSet whose last pod is starting", "StatefulSet", set(counts(3, 3, 2)), "waiting"],
    ["a StatefulSet that shrinks", "StatefulSet", set(counts(4, 4, 4)), "waiting"],
    ["a StatefulSet that has rolled out", "StatefulSet", set(counts(3, 3, 3)), "ready"],
    ["old pods below a partition", "StatefulSet", set(counts(3, 1, 3), { rollingUpdate: { partition: 2 } }), "ready"],
    ["old pods under OnDelete", "StatefulSet", set(counts(3, 0, 3), { type: "OnDelete" }), "ready"],
    ["a Job that retries", "Job", { status: { failed: 1, active: 1 } }, "waiting"],
    ["a Job that has completed", "Job", job("Complete"), "ready"],
    ["a Job that has failed", "Job", job("Failed"), "failed"],
    ["a Job that is suspended", "Job", job("Suspended"), "failed"],
    ["a pending claim", "PersistentVolumeClaim", { status: { phase: "Pending" } }, "waiting"],
    ["a bound claim", "PersistentVolumeClaim", { status: { phase: "Bound" } }, "ready"],
    ["a claim whose volume is lost", "PersistentVolumeClaim", { status: { phase: "Lost" } }, "failed"],
    ["a finished roll-out", "Deployment", deployment(counts(2, 2, 2)), "ready"],
    ["the status of an earlier generation", "Deployment", deployment(counts(2, 2, 2), 2), "waiting"],
    ["only old pods available (D27)", "Deployment", deployment(counts(3, 1, 2)), "waiting"],
    ["an old pod that is left", "Deployment", deployment(counts(3, 2, 3)), "waiting"],
    ["a stalled roll-out", "Deployment", deployment({ ...counts(3, 1, 2), ...stalled }), "failed"],
    ["an APIService without conditions (D27)", "APIService", { status: {} }, "waiting"],
    ["an unavailable APIService", "APIService", available("False"), "waiting"],
    ["an available APIService", "APIService", available("True"), "ready"],
  ]) {
    it(`is ${state} for ${title}`, () => expect(readinessRule(typeOf(kind))(live).state).to.equal(state));
  }

  it("has no rule for another group's kind of a known name", () =>
    expect(knownKind({ apiVersion: "apps.kruise.io/v1beta1", kind: "StatefulSet" })).to.equal(undefined));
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
    expect([0, 1, 2, 9].map((timeouts) => attemptTimeout(5000, timeouts))).to.deep.equal([
      5000, 10_000, 20_000, 60_000,
    ]));
});

describe("paths", () => {
  it("need no discovery", () =>
    expect(
      ["Endpoints", "NetworkPolicy", "PriorityClass", "Gateway"].map((kind) => pluralOf(typeOf(kind))),
    ).to.deep.equal(["endpoints", "networkpolicies", "priorityclasses", "gateways"]));

  it("keep a name a name", () =>
    expect(objectPath({ apiVersion: "v1", kind: "Secret", namespace: "a", name: "../b?c" })).to.equal(
      "/api/v1/namespaces/a/secrets/..%2Fb%3Fc",
    ));
});
