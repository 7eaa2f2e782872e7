import { expect } from "chai";
import { decideEncryptionKey } from "../../../src/components/gardener/kube-apiserver/decide/keys.ts";
import { Findings } from "../../../src/imports/findings.ts";
import { deployedGarden } from "./fixtures.ts";

function stepsOf({ stored, restored }, restoring = false) {
  const slice = (encryption) => encryption && { kubernetes: { encryption } };
  const context = {
    settings: { given: {}, encryptionRotationId: "interrupted" },
    live: { secrets: {} },
    stored: slice(stored),
    restored: slice(restored),
    findings: new Findings(),
    now: new Date(),
  };
  return decideEncryptionKey(context, { restoring, repairing: restoring }).steps;
}

const exported = (state) => ({ ...state, change: state.change && { ...state.change, exported: true } });
const secretsIn = (text) => text.match(/(?<=secret: )\S+/g);

describe("the kube-apiserver's key rotation, if the cluster is lost in its middle", () => {
  for (const step of ["read", "write"]) {
    it(`goes on from exports of the step ${step}, and keeps both keys`, () => {
      const [begun] = stepsOf({ stored: deployedGarden().state.virtualGarden.kubernetes.encryption });
      const restored = step === "read" ? begun.state : stepsOf({ stored: exported(begun.state) })[1].state;
      expect(restored.change.step).to.equal(step);

      const [inRestore] = stepsOf({ restored }, true);
      expect(secretsIn(inRestore.text)).to.have.members(secretsIn(begun.text));
      const last = stepsOf({ stored: exported(inRestore.state), restored }).at(-1);
      expect(secretsIn(last.text)).to.deep.equal(secretsIn(restored.change.target));
      expect(last.state.retired).to.have.length(restored.retired.length + 1);
    });
  }
});
