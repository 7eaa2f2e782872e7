import { expect } from "chai";
import { backupTask } from "../../../../src/components/gardener/etcd/actions/backups.ts";
import { decideData } from "../../../../src/components/gardener/etcd/data.ts";
import { forecast, restoredView } from "../../../../src/components/gardener/etcd/members/forecast.ts";
import { withoutGrowth } from "../../../../src/components/gardener/etcd/members/next-action.ts";
import { givenUpBy } from "../../../../src/components/gardener/etcd/restore/given-up.ts";
import { refuseStrandedPods } from "../../../../src/components/gardener/etcd/restore/pods.ts";
import { importOf, requestOf } from "../../../../src/components/gardener/etcd/restore/request.ts";
import { etcdChecks } from "../../../../src/components/gardener/etcd/status.ts";
import { formatFinding } from "../../../../src/imports/findings.ts";
import { Findings } from "../../../../src/imports/index.ts";

const latest = { kind: "latest" };
const time = { kind: "time", time: "2027-01-05T09:30:00.000Z" };
const point = { chain: "2-00000000000000ab", revision: 90, time: time.time };

describe("a restore's request", () => {
  const cases = [
    [{ snapshot: "saved.db" }, { kind: "snapshot", name: "saved.db" }],
    [{ until: "latest" }, latest],
    [{ until: "2027-01-05T10:30:00+01:00" }, time],
    [{ until: "12" }, { kind: "revision", revision: 12 }],
  ];
  for (const [given, target] of cases) {
    it(`is read from ${JSON.stringify(given)}, and written back`, () => {
      const request = requestOf({ id: "1", ...given });
      expect(request).to.deep.equal({ id: "1", target });
      expect(requestOf(importOf(request))).to.deep.equal(request);
    });
  }
});

describe("what a restore gives up", () => {
  const serving = (revision) => ({ kind: "serving", clusterId: "00000000000000ab", revision });
  const lossOf = (target, present) => givenUpBy({ id: "1", target }, point, present);

  it("is nothing in an empty cluster, or with a survivor's data", () => {
    expect(lossOf(time, { kind: "none" })).to.equal(undefined);
    expect(lossOf(latest, { kind: "no-quorum" })).to.equal(undefined);
  });

  it("names the survivor as the better choice", () =>
    expect(lossOf(time, { kind: "no-quorum" }).text).to.include("restore to latest"));

  it("does not take the time of an upload for the time of the data", () => {
    const { text } = givenUpBy({ id: "1", target: latest }, { time: time.time }, serving(100));
    expect(text).to.include(`written since. That snapshot is from ${time.time} or earlier.`);
  });

  it("does not take the time of a snapshot for the time of a later revision", () => {
    const { text } = lossOf({ kind: "revision", revision: 90 }, serving(100));
    expect(text).to.include("revision 90, and lose all that was written since.").and.not.include(point.time);
  });

  it("counts the revisions, under a code that changes only with the target", () => {
    expect(lossOf(time, serving(100)).text)
      .to.include(time.time)
      .and.include("10 revisions");
    expect(lossOf(time, serving(200)).subject).to.equal(lossOf(time, serving(100)).subject);
    expect(lossOf(latest, serving(100)).subject).to.not.equal(lossOf(time, serving(100)).subject);
  });
});

describe("which restore a run carries out", () => {
  const outcome = { id: "a", reached: point };
  const begun = {
    id: "a",
    target: time,
    wantsSurvivor: false,
    token: "ab",
    givenUp: [],
    first: { ordinal: 1, outcome },
  };
  const takesPart = { "groundwork/etcd-preparing": "ab" };
  const same = { id: "a", until: time.time };
  const other = { id: "b", snapshot: "latest.db" };

  function liveOf({ marked, annotations = takesPart, serves = false, volumeFault }) {
    const claims = [{}, annotations].map((more) => ({
      metadata: { name: "data", annotations: { "groundwork/etcd-volume": "member", ...more } },
    }));
    const pod = { running: true };
    const members = claims.map((_, ordinal) => ({
      ordinal,
      pod,
      volumeFault,
      claim: { mark: "member" },
      answer: { serves, revision: 1 },
    }));
    const bootstrap = { metadata: { annotations: marked && { "groundwork/etcd-restoring": JSON.stringify(marked) } } };
    return {
      claims,
      pods: [],
      bootstrap,
      view: { members, alarms: [], bootstrap: { state: "existing", members: [0, 1, 2] } },
    };
  }

  function decide({ restoring, restore, given, settings = {}, ...seen }) {
    const findings = new Findings();
    const stored = { etcd: { replicas: 3, founded: true, restores: [], restoring } };
    const imports = { replicas: 3, storage: "1Gi", backup: {}, restore, ...given };
    const decided = decideData({ stored, settings, findings }, imports, liveOf(seen));
    const { request, isResumed, isPrepared, wantsSurvivor } = decided.restore ?? {};
    const words = [
      request?.id ?? "none",
      isResumed && "resumed",
      isPrepared && "prepared",
      wantsSurvivor && "survivor",
    ];
    const said = [...findings.errors, ...findings.warnings].map(formatFinding).join("\n");
    return { ...decided, words: words.filter(Boolean).join(" "), said };
  }

  const afterLostQuorum = { ...begun, target: latest, wantsSurvivor: true };
  const cases = [
    ["a half-done one, without its request", { restoring: begun }, "a resumed prepared"],
    ["a half-done one, with its request", { restoring: begun, restore: same }, "a resumed prepared"],
    ["a half-done one that an older state does not know", { marked: begun }, "a resumed prepared"],
    ["a half-done one before a new one", { restoring: begun, restore: other }, "a resumed prepared"],
    [
      "a half-done one whose target was edited",
      { restoring: begun, restore: { ...other, id: "a" } },
      "a resumed prepared",
      "give a new id",
    ],
    ["a half-done one whose volume was replaced", { restoring: begun, annotations: {} }, "a resumed"],
    ["a new one in place of that", { restoring: begun, annotations: {}, restore: other }, "b"],
    [
      "a half-done one that must read another store again",
      { restoring: { ...begun, from: "old:bucket" }, annotations: {} },
      "a resumed",
      "restore.from: is required",
    ],
    [
      "the latest data without a quorum or a store",
      { restore: { id: "c", until: "latest" }, given: { backup: undefined } },
      "c survivor",
    ],
    [
      "the latest data with a quorum and no store",
      { restore: { id: "c", until: "latest" }, given: { backup: undefined }, serves: true },
      "c",
      "has no backup store",
    ],
    [
      "a survivor for fewer members",
      { restore: { id: "c", until: "latest" }, given: { replicas: 1 } },
      "c survivor",
      "cannot shrink",
    ],
    ["a snapshot for fewer members", { restore: other, given: { replicas: 1 } }, "b"],
    [
      "a survivor's once the quorum is back",
      { restoring: afterLostQuorum, restore: { id: "a", until: "latest" }, serves: true },
      "none",
      "not needed any more",
    ],
  ];
  for (const [title, situation, expected, finding] of cases) {
    it(`for ${title}: ${expected}`, () => {
      const { words, said } = decide(situation);
      expect(words).to.equal(expected);
      if (finding) expect(said).to.include(finding);
      else expect(said).to.equal("");
    });
  }

  it("is none once any member's claim has its id, and the state then tells its outcome", () => {
    const restoring = { ...begun, safetySnapshot: "before.db" };
    const { words, state } = decide({ restoring, restore: same, annotations: { "groundwork/etcd-restores": '["a"]' } });
    expect(words).to.equal("none");
    expect(state).to.deep.include({
      restores: ["a"],
      restoring: undefined,
      lastRestore: { ...outcome, safetySnapshot: "before.db" },
    });
  });

  it("needs confirmations only before it has begun", () => {
    const situation = {
      restore: same,
      serves: true,
      volumeFault: "deleting",
      settings: { restoreToConfirm: { point } },
    };
    const texts = decide(situation).restoreLosses.map(({ text }) => text);
    expect(texts.join("\n")).to.include("would go back to").and.include("main-1 is being deleted");
    expect(decide({ ...situation, restoring: begun }).restoreLosses).to.deep.equal([]);
  });

  it("shows in the status while it is half done", () => {
    const troubles = (live, id) =>
      etcdChecks({ given: {}, quotaBytes: 1 }, live, new Date(), id)
        .map(({ readiness }) => readiness.reason)
        .join();
    expect(troubles(liveOf({}), "a")).to.include("the restore a is half done");
    expect(troubles(liveOf({ marked: begun }))).to.include("the restore a is half done");
    expect(troubles(liveOf({}))).to.not.include("half done");
  });

  it("is named as the reason why no snapshot can be taken, once it has removed the CronJob", async () => {
    const cluster = { runtime: { get: async () => undefined } };
    const refusalWith = (stored) => backupTask({ etcd: { given: {} }, stored, cluster }).catch(String);
    expect(await refusalWith({ restoring: begun })).to.include(`the restore ${begun.id} is half done`);
    expect(await refusalWith({})).to.include("is missing, or is from an earlier release");
  });
});

describe("the members after a restore onto the last member's volume", () => {
  const view = {
    ...restoredView(),
    replicas: 0,
    bootstrap: { state: "existing", members: [2] },
    members: ["spare", undefined, "member"].map((mark, ordinal) => ({ ordinal, claim: mark && { mark } })),
  };
  const goal = { replicas: 3, quotaBytes: 2 ** 30 };
  const wordsFor = (aim) =>
    forecast(view, aim)
      .filter((action) => ["add", "promote", "wipe", "fail"].includes(action.do))
      .map((action) => `${action.do} ${action.ordinal}`);

  it("start with that member alone, and grow later", () => {
    expect(wordsFor(withoutGrowth(goal))).to.deep.equal([]);
    expect(wordsFor(goal)).to.deep.equal(["add 0", "promote 0", "add 1", "promote 1"]);
  });
});

describe("a pod that a restore must stop", () => {
  const now = new Date("2027-01-05T10:00:00Z");
  const podWith = (ready, containersReady, deletionTimestamp) => ({
    metadata: { name: "etcd-1", deletionTimestamp },
    spec: { nodeName: "node-b" },
    status: {
      conditions: [
        { type: "Ready", status: ready },
        { type: "ContainersReady", status: containersReady },
      ],
    },
  });
  const cases = [
    ["serves", podWith("True", "True"), false],
    ["crashes", podWith("False", "False"), false],
    ["is stopping", podWith("False", "False", "2027-01-05T09:59:50Z"), false],
    ["is on a node that has stopped reporting", podWith("False", "True"), true],
    ["should have stopped minutes ago", podWith("False", "False", "2027-01-05T09:55:00Z"), true],
  ];
  for (const [title, pod, isRefused] of cases) {
    it(`and that ${title} is ${isRefused ? "named, with its node" : "no obstacle"}`, () => {
      const check = () => refuseStrandedPods([pod], now);
      if (isRefused) expect(check).to.throw(/node node-b.*delete pod --force etcd-1/);
      else expect(check).to.not.throw();
    });
  }
});
