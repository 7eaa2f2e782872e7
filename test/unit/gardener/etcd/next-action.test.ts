import { expect } from "chai";
import fc from "fast-check";
import { nextAction } from "../../../../src/components/gardener/etcd/members/next-action.ts";
import { wayOut } from "../../../../src/components/gardener/etcd/members/remedies.ts";
import { isHealthy } from "../../../../src/components/gardener/etcd/members/view.ts";

const MIB = 2 ** 20;
const running = { ready: true, running: true, crashing: false, outdated: false };
const crashing = { ready: false, running: false, crashing: true, outdated: false };
const answer = { version: "v3.6.14", leads: false, serves: true, revision: 9, size: MIB, sizeInUse: MIB };
const listed = { ID: "1", name: "member", peerURLs: [] };

const well = { pod: running, claim: { mark: "member" }, listed, answer };
const leader = { ...well, answer: { ...answer, leads: true } };
const down = { ...well, pod: crashing, answer: undefined };
const learner = {
  pod: running,
  claim: {},
  listed: { ...listed, isLearner: true },
  answer: { ...answer, serves: false },
};
const stranded = {
  ...well,
  pod: { ...running, ready: false },
  listed: undefined,
  answer: { ...answer, serves: false },
};
const inLostZone = { ...well, pod: undefined, answer: undefined, isStranded: true };
const removed = { pod: running, answer: { ...answer, serves: false }, isRemoved: true };
const old = (member) => ({ ...member, pod: { ...member.pod, outdated: true } });
const sized = (size, sizeInUse) => ({
  ...leader,
  answer: { ...leader.answer, size: size * MIB, sizeInUse: sizeInUse * MIB },
});
const full = { alarms: [{ memberID: "1", alarm: "NOSPACE" }] };

function viewOf(members, more = {}) {
  const ordinals = members.flatMap((member, ordinal) =>
    member.listed || member.claim?.mark === "member" ? ordinal : [],
  );
  return {
    replicas: Math.max(...ordinals) + 1,
    bootstrap: { state: "existing", members: ordinals },
    members: [0, 1, 2].map((ordinal) => ({ ordinal, ...members[ordinal] })),
    alarms: [],
    ...more,
  };
}

const words = ({ do: verb, ordinal, mark, replicas, members }) =>
  [verb, ordinal, mark, replicas, members].filter((one) => one !== undefined).join(" ");
const aimOf = (more) => ({ replicas: 3, quotaBytes: 100 * MIB, ...more });

describe("what to do next about etcd", () => {
  const one = { replicas: 1 };
  const cases = [
    ["three healthy members", [leader, well, well], "nothing"],
    ["a cluster that has just been founded", [leader], "record 0", { bootstrap: { state: "new", members: [0] } }],
    ["a first member whose claim has no mark", [{ ...leader, claim: {} }], "mark 0 member"],
    ["one member of three", [leader], "add 1"],
    [
      "a learner that the ConfigMap lacks",
      [leader, { listed: learner.listed }],
      "record 0,1",
      { bootstrap: { state: "existing", members: [0] } },
    ],
    ["a learner without a pod", [leader, { listed: learner.listed }], "scale 2", { replicas: 1 }],
    ["a learner that runs", [leader, learner], "promote 1"],
    ["a learner that started too early", [leader, { ...learner, pod: crashing, answer: undefined }], "restart 1"],
    [
      "a learner that crashes again",
      [leader, { ...learner, pod: crashing, answer: undefined }],
      "wait",
      {},
      { retried: [1] },
    ],
    ["an outdated lone member that is to grow", [old(leader)], "add 1"],
    ["outdated members", [old(leader), well, old(well)], "restart 2"],
    ["an outdated leader", [old(leader), well, well], "restart 0"],
    ["an outdated member that is down", [old(leader), old(well), old(down)], "restart 2"],
    ["outdated members beside one that stays down", [old(leader), old(well), down], "wait"],
    [
      "a ready member that does not answer us",
      [leader, well, old({ ...well, answer: undefined, silence: { reason: "" } })],
      "wait",
    ],
    ["a member in a lost zone", [leader, well, inLostZone], "nothing", {}, { stranded: 2 }],
    ["a member that loses its node during the run", [leader, well, inLostZone], "wait"],
    ["outdated members beside a lost zone", [leader, old(well), inLostZone], "wait", {}, { stranded: 2 }],
    ["a member that crashes once its zone is back", [leader, well, down], "wait", {}, { stranded: 2 }],
    ["an alarm beside a lost zone", [leader, well, inLostZone], "wait", full, { stranded: 2 }],
    ["a crash on the volume that held the data", [leader, well, down], "wait"],
    ["a crash on a new volume", [leader, well, { ...down, claim: {} }], "mark 2 discard"],
    ["a crash on a volume that is proven empty", [leader, well, { ...down, isEmpty: true }], "mark 2 discard"],
    ["a discarded volume", [leader, { ...down, claim: { mark: "discard" } }, well], "remove 1"],
    [
      "a discarded volume whose member is gone",
      [leader, { pod: crashing, claim: { mark: "discard" } }, well],
      "wipe 1",
    ],
    ["a pod that runs on under its removed id", [leader, { ...removed, claim: {} }, well], "mark 1 discard"],
    ["the same on a discarded volume", [leader, { ...removed, claim: { mark: "discard" } }, well], "wipe 1"],
    ["the same on a deleted claim", [leader, { ...removed, volumeFault: "deleting" }, well], "restart 1"],
    ["a learner whose pod runs under a removed id", [leader, { ...learner, isRemoved: true }], "mark 1 discard"],
    [
      "a learner whose pod crashes under a removed id",
      [leader, { ...learner, pod: crashing, answer: undefined, isRemoved: true }],
      "mark 1 discard",
    ],
    [
      "a member that someone else has removed",
      [leader, well, { ...removed, claim: { mark: "member" } }],
      "fail",
      { replicas: 2, bootstrap: { state: "existing", members: [0, 1] } },
    ],
    ["a pod that holds a deleted claim", [leader, { pod: crashing }, well], "restart 1"],
    [
      "data of a member that etcd no longer has",
      [leader, { claim: { mark: "member" } }],
      "fail",
      { replicas: 1, bootstrap: { state: "existing", members: [0] } },
    ],
    ["a volume that a restore has set aside", [leader, { claim: { mark: "spare" } }], "add 1"],
    [
      "an outdated survivor without a quorum",
      [old(stranded), { ...down, listed: undefined }, { ...down, listed: undefined }],
      "wait",
    ],
    [
      "members that someone has scaled away",
      [0, 1, 2].map(() => ({ claim: { mark: "member" } })),
      "scale 3",
      { replicas: 0 },
    ],
    ["a full quota", [{ ...leader, pod: { ...running, ready: false } }], "tidy", full, one],
    ["a full quota that is being raised", [old(leader)], "restart 0", full, one],
    ["a quota that is full after tidying", [sized(101, 101)], "fail", {}, { ...one, tidied: true }],
    ["a file near the quota and half unused", [sized(85, 30)], "tidy", {}, one],
    ["a file near the quota and in use", [sized(85, 80)], "nothing", {}, one],
    ["corruption", [leader], "fail", { alarms: [{ alarm: "CORRUPT" }] }, one],
  ];
  for (const [title, members, expected, view, aim] of cases) {
    it(`for ${title}: ${expected}`, () =>
      expect(words(nextAction(viewOf(members, view), aimOf(aim)))).to.equal(expected));
  }

  it("never stops a member of the quorum while another is unwell, and never wipes data on a guess", () => {
    const kinds = [
      well,
      leader,
      down,
      learner,
      stranded,
      { ...down, claim: {} },
      { ...down, claim: { mark: "discard" } },
    ];
    const member = fc
      .tuple(fc.constantFrom(...kinds), fc.boolean())
      .map(([kind, outdated]) => (outdated ? old(kind) : kind));
    const holds = (members) => {
      const view = viewOf(members);
      const action = nextAction(view, aimOf());
      const target = view.members[action.ordinal];
      const others = view.members.filter((one) => one !== target && one.listed);
      if (action.do === "restart" && target.answer?.serves)
        expect(others.every((one) => isHealthy(view, one))).to.equal(true);
      if (["wipe", "remove"].includes(action.do)) expect(target.claim.mark).to.equal("discard");
      if (action.mark === "discard") expect(target.claim.mark).to.equal(undefined);
      if (action.do === "add") expect(others.every((one) => isHealthy(view, one))).to.equal(true);
    };
    fc.assert(fc.property(fc.array(member, { minLength: 1, maxLength: 3 }), holds), { seed: 16, numRuns: 2000 });
  });
});

describe("the way out when waiting does not bring etcd's members back", () => {
  const unstarted = { ...down, pod: { ...crashing, crashing: false } };
  const founding = { bootstrap: { state: "new", members: [0] } };
  const cases = [
    ["a pod that does not start", [leader, unstarted, well], /disk of \S+-1 is lost.*delete pvc\/\S+-1 pod\/\S+-1,/],
    ["a pod that crashes", [leader, well, down], /data inconsistency.*delete pvc\/\S+-2 pod\/\S+-2,/],
    ["two pods that do not start", [unstarted, unstarted, stranded], /^etcd has no quorum(?!.*delete).*--to latest/],
    ["healthy members", [leader, well, well], /^$/],
    ["a new member whose pod does not start", [leader, { ...unstarted, claim: {} }], /^$/],
    ["a first member that has never run", [{ ...unstarted, claim: {} }], /^$/, founding],
  ];
  for (const [name, members, pattern, more] of cases)
    it(name, () => expect(wayOut(viewOf(members, more)) ?? "").to.match(pattern));
});
