import { expect } from "chai";
import { store } from "../../bed/gardener/index.ts";
import { garden, reset, succeed } from "../../bed/index.ts";
import { differingIn, expectReadable, keyNamesOf, keysIn, PAIRS, shootStates } from "../day-two/views.ts";
import { expectConverged, inputOf, storedState, topology } from "./gardener.ts";
import { killAfter, killTest } from "./kill.ts";

describe("a killed run", () => {
  const COUNT = 4;
  let last;
  const install = async (version) => {
    await reset();
    ({ exports: last } = await succeed("reconcile", inputOf({}, version)));
    await store.put(shootStates(COUNT));
  };
  /** Returns the previous exports, and remembers the new exports. */
  const converge = async (input) => {
    const before = last;
    ({ exports: last } = await succeed("reconcile", input));
    await expectConverged({ exports: last });
    await expectReadable(topology, COUNT);
    expect(last.workloadIdentityKey).to.deep.equal(before.workloadIdentityKey);
    return before;
  };

  killTest("an upgrade", { writes: 12 }, async (n) => {
    await install("v1.141.6");
    const input = inputOf({}, "v1.142.0");
    const killed = await killAfter(n, "reconcile", input);
    const before = await converge(input);
    expect(last).to.deep.equal({ ...before, gardenerVersion: "v1.142.0" });
    expect(await garden.get("APIService", "v1alpha1.settings.gardener.cloud")).to.equal(undefined);
    expect((await garden.get("ConfigMap", "gardener-system-public/gardener-info")).data.gardenerAPIServer).to.include(
      "v1.142.0",
    );
    return killed;
  });

  describe("of an installation that rotates again and again", () => {
    before(() => install());

    killTest("a certificate rotation (D14)", { writes: 22 }, async (n) => {
      const input = inputOf({ certificateRotation: { id: `after-${n}` } });
      const killed = await killAfter(n, "reconcile", input);
      const { servers, rotationId } = (await storedState()).installed.certificates;
      const before = await converge(input);
      expect(differingIn(before, last)).to.deep.equal(PAIRS);
      if (rotationId === `after-${n}`) expect(last.gardenerAPIServerCA.key).to.equal(servers.apiserver.current.ca.key);
      expect(keysIn(last)).to.deep.equal(keysIn(before));
      return killed;
    });

    killTest("both runs of an encryption key rotation", { writes: 12 }, async (n) => {
      const input = inputOf({ encryptionKeyRotation: { id: `after-${n}` } });
      const [oldKey] = keysIn(last);
      const killed = await killAfter(n, "reconcile", input);
      expect(await keyNamesOf()).to.deep.equal([oldKey.name]);
      if (!(await storedState()).encryption.change?.exported) await succeed("reconcile", input);
      const killedAgain = await killAfter(n, "reconcile", input);
      await converge(input);

      const [newKey, ...readers] = keysIn(last);
      expect(newKey.secret).not.to.equal(oldKey.secret);
      expect(readers).to.deep.equal(["identity"]);
      expect(await keyNamesOf()).to.deep.equal([newKey.name]);
      expect(last.retiredEncryptionKeys).to.deep.include({ provider: "aescbc", ...oldKey });
      return killed || killedAgain;
    });
  });
});
