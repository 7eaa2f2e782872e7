import { expect } from "chai";
import { groundwork, runtime, succeed } from "../../bed/index.ts";
import { otherComponents } from "../components.ts";

describe("delete after the loss of the state", () => {
  for (const { name, prepare, input, deployment } of otherComponents) {
    it(`does not pass for done on ${name}, and works after a reconcile`, async () => {
      await prepare();
      await succeed(["reconcile", "--no-wait"], input());
      await runtime.delete("Secret", `${deployment.split("/")[0]}/groundwork-${name}`);
      const { code, stderr } = await groundwork("delete", input());
      expect([code, stderr.includes("run reconcile first")], stderr).to.deep.equal([1, true]);

      await succeed(["reconcile", "--no-wait"], input());
      await succeed("delete", input());
      expect(await runtime.get("Deployment", deployment)).to.equal(undefined);
    });
  }
});
