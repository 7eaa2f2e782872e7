import { expect } from "chai";
import { runtime, succeed, writesDuring } from "../../bed/index.ts";
import { otherComponents } from "../components.ts";
import { adjustWorkload, admit } from "./admission.ts";

describe("under policies that adjust workloads and accounts", () => {
  let end;
  afterEach(() => end?.());

  for (const { name, prepare, input, deployment } of otherComponents) {
    it(`${name} is at rest after one run`, async () => {
      await prepare();
      end = await admit(runtime, {
        Deployment: adjustWorkload,
        ServiceAccount: (account) => (account.imagePullSecrets = [{ name: "mirror" }, { name: "pull-secret" }]),
      });
      await succeed("reconcile", input());
      const { containers } = (await runtime.get("Deployment", deployment)).spec.template.spec;
      expect(containers[0].resources.requests.cpu).to.equal("750m");
      expect(await writesDuring(() => succeed("reconcile", input()))).to.deep.equal([]);
    });
  }
});
