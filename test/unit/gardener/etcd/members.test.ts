import { expect } from "chai";
import fc from "fast-check";
import { etcdChecks } from "../../../../src/components/gardener/etcd/status.ts";
import { convergeTask } from "../../../../src/components/gardener/etcd/members/converge.ts";
import { forecast, restoredView } from "../../../../src/components/gardener/etcd/members/forecast.ts";
import { nextAction } from "../../../../src/components/gardener/etcd/members/next-action.ts";
import { volumeFaultOf } from "../../../../src/components/gardener/etcd/members/volumes.ts";
import { STATEFUL_SET } from "../../../../src/components/gardener/etcd/names.ts";

const running = { ready: true, running: true, crashing: false, outdated: false };
const crashing = { ready: false, running: false, crashing: true, outdated: false };
const answer = { version: "v3.6.14", leads: false, serves: true, revision: 9, size: 1, sizeInUse: 1 };
const listed = { ID: "1", peerURLs: [] };

const well = { pod: running, claim: { mark: "member" }, listed, answer };
const leader = { ...well, answer: { ...answer, leads: true } };
const down = { ...well, pod: crashing, answer: undefined };
const old = (member) => ({ ...member, pod: { ...member.pod, outdated: true } });
const deleting = (member) => ({ ...member, claim: undefined, volumeFault: "deleting" });
const lost = (member) => ({ ...member, volumeFault: "lost" });
const hashed = (hash, member = well) => ({ ...member, answer: { ...member.answer, hash } });
const pending = { ...well, pod: { ...crashing, crashing: false }, answer: undefined };
const corrupt = { alarms: [{ memberID: "1", alarm: "CORRUPT" }] };

function viewOf(members, more = {}) {
  return {
    replicas: members.length,
    bootstrap: { state: "existing", members: [...members.keys()] },
    members: [0, 1, 2].map((ordinal) => ({ ordinal, ...members[ordinal] })),
    alarms: [],
    ...more,
  };
}

const aimOf = (replicas) => ({ replicas, quotaBytes: 2 ** 30 });
const words = (actions) =>
  actions
    .filter((action) => !["record", "scale", "mark"].includes(action.do))
    .map((action) => [action.do, action.ordinal].join(" ").trim())
    .join(", ");

describe("the volume of an etcd member", () => {
  const metadata = { deletionTimestamp: "2027-01-01T00:00:00Z" };
  const bound = { metadata: {}, status: { phase: "Bound" } };
  const isLost = { metadata: {}, status: { phase: "Lost" } };
  const runs = { metadata: {}, spec: { nodeName: "a" }, status: { containerStatuses: [{ state: { running: {} } }] } };
  const waits = { metadata: {}, spec: {}, status: {} };
  const cases = [
    ["a bound claim", bound, runs, undefined],
    ["a deleted claim under a running pod", { ...bound, metadata }, runs, "deleting"],
    ["a deleted claim whose pod is going too", { ...bound, metadata }, { ...runs, metadata }, undefined],
    ["a claim that was removed by force", undefined, runs, "gone"],
    ["a claim that is yet to be made", undefined, waits, undefined],
    ["a lost volume that is still mounted", isLost, runs, "lost"],
    ["a lost volume under a waiting pod", isLost, waits, "lost"],
  ];
  for (const [title, claim, pod, fault] of cases) {
    it(`with ${title}: ${fault ?? "no fault"}`, () => {
      expect(volumeFaultOf(claim, pod)).to.equal(fault);
    });
  }

  it("never goes with its pod while it may hold data that the quorum needs", () => {
    const kinds = [well, leader, down, pending, { ...well, answer: undefined, silence: { reason: "", tls: true } }];
    const same = (member) => member;
    const member = fc
      .tuple(fc.constantFrom(...kinds), fc.constantFrom(same, deleting, lost), fc.constantFrom(same, old))
      .map(([kind, volume, age]) => age(volume(kind)));
    const holds = (members) => {
      const view = viewOf(members);
      const action = nextAction(view, aimOf(members.length === 1 ? 1 : 3));
      const target = view.members[action.ordinal];
      const serving = view.members.filter((one) => one !== target && one.answer?.serves);
      if (action.do === "restart" && target.volumeFault) {
        expect(target.answer).to.equal(undefined);
        expect(serving).not.to.have.length(0);
      }
      if (action.do === "remove") expect(serving).to.have.length(2);
      expect(action.do).not.to.equal("wipe");
    };
    fc.assert(fc.property(fc.array(member, { minLength: 1, maxLength: 3 }), holds), { seed: 24, numRuns: 3000 });
  });
});

describe("the forecast for etcd's members", () => {
  const joins = (ordinal) => `add ${ordinal}, promote ${ordinal}`;
  const rejoins = (ordinal) => `add ${ordinal}, restart ${ordinal}, promote ${ordinal}`;
  const moves = (ordinal) => `remove ${ordinal}, restart ${ordinal}, ${rejoins(ordinal)}`;
  const replaced = (ordinal) => `remove ${ordinal}, wipe ${ordinal}, restart ${ordinal}, ${rejoins(ordinal)}`;
  const cases = [
    ["healthy members", [leader, well, well], 3, ""],
    ["growth", [leader], 3, `${joins(1)}, ${joins(2)}`],
    ["a roll-out", [leader, well, well].map(old), 3, "restart 1, restart 2, restart 0"],
    ["a member on a new volume", [leader, { ...down, claim: {} }, well], 3, replaced(1)],
    ["a member whose pod and claim have just gone", [leader, { listed }, well], 3, replaced(1)],
    ["the last member on a new volume", [leader, well, { ...down, claim: {} }], 3, `remove 2, wipe 2, ${joins(2)}`],
    ["a lost claim", [leader, lost(well), well], 3, replaced(1)],
    ["a deleted claim", [leader, deleting(well), well], 3, moves(1)],
    [
      "three deleted claims in a roll-out",
      [leader, well, well].map(deleting).map(old),
      3,
      `${moves(1)}, remove 2, ${joins(2)}, ${moves(0)}`,
    ],
    ["a deleted claim beside a member that is down", [deleting(leader), well, old(down)], 3, `restart 2, ${moves(0)}`],
    ["the only claim, deleted", [deleting(leader)], 1, ""],
    ["the only claim, deleted, in a roll-out", [old(deleting(leader))], 1, "fail"],
    ["the only claim, lost, in a roll-out", [old(lost(leader))], 1, "fail"],
    ["the only claim, deleted, under a crashing pod", [old(deleting({ ...down, listed: undefined }))], 1, "fail"],
    ["the only claim, deleted, with growth", [old(deleting(leader))], 3, `${joins(1)}, ${joins(2)}, ${moves(0)}`],
    ["a full quota", [leader], 1, "tidy", { alarms: [{ alarm: "NOSPACE" }] }],
    ["a damaged member", [hashed("a", leader), hashed("b"), hashed("b")], 3, "fail", corrupt],
    ["an alarm over equal data", [hashed("b", leader), hashed("b"), hashed("b")], 3, "disarm", corrupt],
    [
      "a damaged member whose claim was deleted",
      [deleting(hashed("a", leader)), hashed("b"), hashed("b")],
      3,
      `remove 0, restart 0, disarm, ${rejoins(0)}`,
      corrupt,
    ],
    [
      "a damaged member that was given up",
      [hashed("b", leader), { ...down, claim: {} }, hashed("b")],
      3,
      `remove 1, wipe 1, restart 1, disarm, ${rejoins(1)}`,
      corrupt,
    ],
    [
      "a sound member's deleted claim beside a damaged member",
      [hashed("a", leader), deleting(hashed("b")), hashed("b")],
      3,
      "fail",
      corrupt,
    ],
  ];
  for (const [title, members, replicas, expected, more] of cases)
    it(`for ${title}`, () => expect(words(forecast(viewOf(members, more), aimOf(replicas)))).to.equal(expected));

  it("for a restore onto three members", () =>
    expect(words(forecast(restoredView(), aimOf(3)))).to.equal(`${joins(1)}, ${joins(2)}`));

  const newTemplate = [{ ref: STATEFUL_SET, outcome: "changed", fields: [{ path: ["spec", "template", "spec"] }] }];
  const deletions = (members, changes = []) =>
    convergeTask(viewOf(members), aimOf(members.length))
      .effectsAfter(changes)
      .filter(({ action }) => action === "delete")
      .map(({ ref, possible }) => `${ref.kind} ${ref.name.at(-1)}${possible ? "?" : ""}`);

  it("declares restarts only for a new template, and a crashed member's replacement as possible", () => {
    expect(deletions([leader, well, well])).to.deep.equal([]);
    expect(deletions([leader, well, well], newTemplate)).to.deep.equal(["Pod 1", "Pod 2", "Pod 0"]);
    expect(deletions([leader, down, well])).to.deep.equal(["PersistentVolumeClaim 1?", "Pod 1?"]);
  });

  it("refuses a new template for the only copy of the data", () =>
    expect(() => deletions([deleting(leader)], newTemplate)).to.throw(/is being deleted.*replicas to 3/));
});

describe("the checks of etcd", () => {
  const troubles = (members, more) =>
    etcdChecks({ given: {}, quotaBytes: 2 ** 30 }, { view: viewOf(members, more) }, new Date())
      .flatMap(({ readiness }) => readiness.reason ?? [])
      .join("\n");

  it("name the member that differs, whichever the alarm names", () =>
    expect(troubles([hashed("a", leader), hashed("b"), hashed("b")], corrupt)).to.match(
      /the data of virtual-garden-etcd-main-0 differs.*delete --wait=false pvc\/\S+-0,/,
    ));

  it("name no member where no two agree", () =>
    expect(troubles([hashed("a", leader), hashed("b"), down], corrupt)).to.match(
      /no two members.*groundwork restore --to/,
    ));

  it("call a member that could not be asked unknown", () =>
    expect(troubles([leader, well, { ...well, answer: undefined, silence: { reason: "no answer" } }])).to.equal(
      "unknown: no answer",
    ));
});
