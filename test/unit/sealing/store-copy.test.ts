// When a run copies the sealed exports into the backup store. The stages are stand-ins with a real garden's keys.
import { expect } from "chai";
import { withSealing } from "../../../src/components/gardener/keys/sealed-stages.ts";
import { parseYaml } from "../../../src/imports/document/yaml.ts";
import { deployedGarden } from "./fixtures.ts";

const REMOTE = { remote: "store:bucket/garden", retention: "168h" };
const NEW_KEY = { provider: "aescbc", name: "new", secret: Buffer.alloc(32, 1).toString("base64") };
const garden = { known: ["owner"], etcd: { backupChoice: { backup: REMOTE } } };

function stage(change = () => {}) {
  const { state, text } = deployedGarden();
  state.virtualGarden.etcd.backup = REMOTE;
  change(state.virtualGarden);
  return {
    title: "",
    state,
    waves: ["garden-services", "etcd", "programs", "etcd-jobs"].map((name) => ({ name, title: name })),
    exports: () => parseYaml(text),
    finalState: (exported, saved) => ({ ...saved, exported }),
    unexported: "The keys are not exported.",
  };
}

const addKey = ({ kubernetes }) => kubernetes.encryption.retired.push(NEW_KEY);
const useKey = (state) => {
  addKey(state);
  state.kubernetes.encryption.change = { target: state.kubernetes.encryption.active, step: "write", exported: true };
};

function run(stages, { recipients = ["age1one"], stored } = {}) {
  const sealed = withSealing(stages, { recipients, stored, garden });
  const last = sealed.at(-1);
  const copies = sealed.map(({ waves }) => {
    const index = waves.findIndex(({ task }) => task);
    return index < 0 ? "no copy" : `before ${waves[index + 1].name}`;
  });
  return { sealed, copies, after: last.finalState(false, last.state) };
}

describe("the store's copy of the sealed exports", () => {
  let stored;
  before(() => (stored = run([stage()]).after.sealing));

  it("arrives before the first backup, and counts only once the stage has ended", () => {
    const { sealed, copies, after } = run([stage()]);
    expect(copies).to.deep.equal(["before etcd-jobs"]);
    expect(sealed[0].state.sealing.copy).to.equal(undefined);
    expect(sealed[0].unexported).to.equal(undefined);
    expect(after.exported).to.equal(true);
  });

  for (const [title, changes, copies] of [
    ["nothing has changed", [undefined], ["no copy"]],
    ["no key has changed", [({ etcd }) => (etcd.version = "v3.6.99")], ["no copy"]],
    ["a CA has been dropped", [({ chains }) => delete chains.etcdPeerCA], ["no copy"]],
    ["the store has moved", [({ etcd }) => (etcd.backup = { remote: "store:other" })], ["before etcd-jobs"]],
    ["a new key is stored, and then used", [addKey, useKey], ["before etcd-jobs", "no copy"]],
    ["a later stage brings a key", [undefined, addKey], ["no copy", "before etcd"]],
    ["the first stage uses a key that no copy has", [useKey], ["before etcd"]],
  ]) {
    it(`if ${title}: ${copies.join(", then ")}`, () => {
      expect(run(changes.map(stage), { stored }).copies).to.deep.equal(copies);
    });
  }

  it("is written again for other recipients, and for the former ones if that run has failed", () => {
    const { sealed, copies } = run([stage()], { stored, recipients: ["age1two"] });
    expect(copies).to.deep.equal(["before etcd-jobs"]);
    expect(run([stage()], { stored: sealed[0].state.sealing }).copies).to.deep.equal(["before etcd-jobs"]);
  });

  it("is remembered by the next stage, so a killed run does not need the store again", () => {
    const { sealed } = run([stage(addKey), stage(useKey)], { stored });
    expect(run([stage(useKey)], { stored: sealed[0].state.sealing }).copies).to.deep.equal(["before etcd"]);
    expect(run([stage(useKey)], { stored: sealed[1].state.sealing }).copies).to.deep.equal(["no copy"]);
  });

  it("does not count on a claim, which may be lost with the cluster", () => {
    const { sealed, copies, after } = run([stage(({ etcd }) => (etcd.backup = { persistentVolumeClaim: "backups" }))]);
    expect([copies, after.exported, sealed[0].unexported]).to.deep.equal([["no copy"], false, stage().unexported]);
  });
});
