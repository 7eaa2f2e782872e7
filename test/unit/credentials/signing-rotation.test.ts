import { expect } from "chai";
import { keyFingerprint, planSigningRotation, publicKeyOf } from "../../../src/credentials/index.ts";

const names = { key: "key", field: "field", formerExport: "export", record: "record" };
const plan = ({ confirmed, ...row }) =>
  planSigningRotation({ names, live: {}, consent: { confirmed, request: "Confirm" }, ...row });
const mounted = ({ signer, accepted }) => ({ key: signer, accepted: accepted.map(publicKeyOf).join("") });
const phases = ({ steps }) => steps.map(({ phase }) => phase);

describe("the rotation of a key whose verifiers are ours", () => {
  let first, widen, change;

  before(async () => {
    [first] = (await plan({ id: "0" })).steps;
    [widen, change] = (await plan({ stored: first.state, live: mounted(first), id: "1" })).steps;
  });

  it("takes the id of a new installation for done", async () =>
    expect(phases(await plan({ stored: first.state, live: mounted(first), id: "0" }))).to.deep.equal(["steady"]));

  it("signs with the new key only after a step in which both are accepted", () => {
    expect(widen.signer).to.equal(first.signer);
    expect(change.signer).to.not.equal(first.signer);
    for (const { accepted } of [widen, change]) expect(accepted).to.have.members([first.signer, change.signer]);
  });

  it("goes on with the same key from wherever a run was killed", async () => {
    const points = [[widen, first], [widen, widen], [change, widen], [change, change], [widen], [change]];
    for (const [{ state }, live] of points) {
      const { steps, report } = await plan({ stored: state, live: live ? mounted(live) : {}, id: "1" });
      expect(steps[0].signer).to.equal(live?.signer ?? (state === widen.state ? first : change).signer);
      expect(steps.at(-1)).to.include({ phase: "switch", signer: change.signer });
      expect(report.pending).to.deep.equal([`Confirm ${keyFingerprint(change.signer)}.`]);
    }
  });

  it("drops the former key on the user's word, and still keeps it", async () => {
    const { steps } = await plan({
      stored: change.state,
      live: mounted(change),
      id: "1",
      confirmed: keyFingerprint(change.signer),
    });
    const last = steps.at(-1);
    expect(last.accepted).to.deep.equal([change.signer]);
    expect(last.state.former).to.deep.equal([first.signer]);
    expect(phases(await plan({ stored: last.state, live: mounted(last), id: "1" }))).to.deep.equal(["steady"]);
  });

  it("follows the pods where an older state is put back", async () => {
    const { steps } = await plan({
      stored: first.state,
      live: mounted({ signer: change.signer, accepted: [change.signer] }),
      id: "0",
    });
    expect(steps.map(({ accepted }) => accepted)).to.deep.equal([[change.signer]]);
  });
});
