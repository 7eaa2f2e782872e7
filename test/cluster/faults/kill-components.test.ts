import { expect } from "chai";
import { survivors } from "../../bed/gardener/installation.ts";
import { recordWrites, runtime, succeed } from "../../bed/index.ts";
import { otherComponents } from "../components.ts";
import { killAfter, killTest } from "./kill.ts";

/** Every private key in the runtime cluster's Secrets, the state included. */
async function privateKeys() {
  const values = (await runtime.list("Secret")).flatMap(({ data = {} }) => Object.values(data).map(atob));
  return values.flatMap((text) => text.replaceAll("\\n", "\n").match(/-----BEGIN PRIVATE KEY-----[^-]+/g) ?? []);
}

describe("a killed run", () => {
  for (const { name, prepare, input } of otherComponents) {
    killTest(`the install and the delete of ${name}`, { writes: 10 }, async (n) => {
      await prepare();
      const writes = await recordWrites();
      const killed = await killAfter(n, "reconcile", input());
      const keys = await privateKeys();
      await succeed("reconcile", input());
      expect(await privateKeys()).to.include.members(keys);
      await succeed("status", input());

      const killedAgain = await killAfter(n, "delete", input());
      await succeed("delete", input());
      const left = await survivors(await writes());
      expect(left.filter((object) => !/^(namespaces|customresourcedefinitions)\//.test(object))).to.deep.equal([]);
      return killed || killedAgain;
    });
  }
});
