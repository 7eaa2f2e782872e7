import { expect } from "chai";
import { survivors } from "../../bed/gardener/installation.ts";
import { recordWrites, reset, succeed } from "../../bed/index.ts";
import { liveEncryption } from "../day-two/views.ts";
import { expectConverged, inputOf, storedState } from "./gardener.ts";
import { killAfter } from "./kill.ts";

const KEPT = /^(namespaces|leases)\/|groundwork-gardener|encryption-config|workload-identity/;

/** Kills the install and then the delete, each after its nth write. The install makes more writes than the delete. */
export async function installAndDelete(n) {
  await reset();
  const writes = await recordWrites();
  const killed = await killAfter(n, "reconcile", inputOf());
  const stored = await storedState();
  const { exports } = await succeed("reconcile", inputOf());
  await expectConverged({ exports });
  if (stored) {
    expect(exports.gardenerIdentity).to.equal(stored.identity);
    expect(exports.gardenerAPIServerEncryptionConfiguration).to.equal(stored.encryption.active);
    expect(exports.workloadIdentityKey.key).to.equal(stored.workloadIdentity.key);
    expect(exports.gardenerAPIServerCA.key).to.equal(stored.installed.certificates.servers.apiserver.current.ca.key);
  }

  const killedAgain = await killAfter(n, "delete", inputOf());
  await succeed("delete", inputOf());
  expect((await survivors(await writes())).filter((name) => !KEPT.test(name))).to.deep.equal([]);
  expect(await liveEncryption()).to.equal(exports.gardenerAPIServerEncryptionConfiguration);
  expect(await storedState()).to.deep.include({ identity: exports.gardenerIdentity });
  return killed || killedAgain;
}
