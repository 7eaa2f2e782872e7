import { expect } from "chai";
import { gardenerDescriptor, gardenerImports, topologies } from "../../bed/gardener/index.ts";
import { groundwork, reset, runtime, succeed } from "../../bed/index.ts";
import { otherComponents } from "../components.ts";
import { expectRefusal } from "../day-two/views.ts";
import { stateKey } from "./marks.ts";

const gardener = {
  name: "gardener",
  prepare: reset,
  input: () => ({ imports: gardenerImports(topologies[0]), descriptor: gardenerDescriptor() }),
  deployment: "garden/gardener-apiserver",
};
const withoutRetired = ({ encryption: { retired, ...encryption }, ...state }) => ({ ...state, encryption });
const damage = {
  gardener: [
    [() => ({}), "lacks identity"],
    [withoutRetired, "lacks encryption.retired"],
  ],
  "operating-system-manager": [[() => ({}), "lacks signers"]],
  "cluster-proxy": [[({ retired, ...state }) => state, "lacks retired"]],
  "hosted-cluster-config-operator": [[() => ({}), "lacks hostedControlPlane"]],
  "cloud-controller-manager": [[() => [], "is not an object"]],
};

describe("a damaged state", () => {
  for (const { name, prepare, input, deployment } of [gardener, ...otherComponents]) {
    it(`stops ${name} with the Secret, the field and the way back`, async () => {
      await prepare();
      await succeed(["reconcile", "--no-wait"], input());
      const key = stateKey(name, deployment.split("/")[0]);
      const whole = await runtime.secretData(key);
      const cases = [
        ...damage[name].map(([change, words]) => [
          "reconcile",
          { "state.json": JSON.stringify(change(JSON.parse(whole["state.json"]))) },
          `state.json ${words}`,
        ]),
        ["delete", { "inventory.json": "[{}]" }, "inventory.json[0] has no valid cluster"],
      ];
      for (const [command, data, words] of cases) {
        await runtime.putSecret(key, { ...whole, ...data });
        const stderr = await expectRefusal(() => groundwork(command, input()), /Restore it from a backup/);
        expect(stderr)
          .to.include(`Secret/${key} is damaged`)
          .and.include(words)
          .and.not.include("could not be recorded");
      }
    });
  }
});
