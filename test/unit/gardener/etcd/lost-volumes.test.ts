import { expect } from "chai";
import { hasLostMostVolumes } from "../../../../src/components/gardener/etcd/members/view.ts";

const kept = { claim: { mark: "member" } };
const empty = { claim: {} };
const serving = { ...kept, answer: { serves: true } };

describe("a wait for etcd's quorum", () => {
  const cases = [
    ["two of three volumes are new", [kept, empty, empty], "existing", true],
    ["one of three volumes is new", [kept, kept, empty], "existing", false],
    ["all volumes are kept", [kept, kept, kept], "existing", false],
    ["the quorum is back", [serving, empty, empty], "existing", false],
    ["etcd starts for the first time", [empty, empty, empty], "new", false],
    ["a restored member starts alone", [empty], "existing", false],
  ];
  for (const [name, given, state, isLimited] of cases) {
    it(`${isLimited ? "is limited" : "lasts until the deadline"} if ${name}`, () => {
      const members = given.map((member, ordinal) => ({ ordinal, ...member }));
      const bootstrap = { state, members: members.map(({ ordinal }) => ordinal) };
      expect(hasLostMostVolumes({ members, bootstrap })).to.equal(isLimited);
    });
  }
});
