import { expect } from "chai";
import { load } from "js-yaml";
import { topologies } from "../../bed/gardener/index.ts";
import { expectServing, podNames, runner } from "../../bed/gardener/installation.ts";
import { garden, reset, runtime, writesDuring } from "../../bed/index.ts";

const [, virtual] = topologies;
const { succeed } = runner(virtual);

async function tokenOf(role) {
  return load((await runtime.secretData(`garden/gardener-${role}-kubeconfig`)).kubeconfig).users[0].user.token;
}

async function expectQuiet(imports) {
  expect(await writesDuring(() => succeed("reconcile", imports))).to.deep.equal([]);
}

describe("tokens for the virtual garden", () => {
  before(reset);

  it("are asked for, and never read from an account's list of Secrets (D28)", async () => {
    const { exports } = await succeed("reconcile");
    expect(await tokenOf("scheduler")).to.equal((await garden.secretData("garden/gardener-scheduler-token")).token);
    expect((await garden.get("ServiceAccount", "garden/gardener-scheduler")).secrets).to.equal(undefined);
    expect(exports.tokenExpiry).to.deep.equal({});
  });

  it("are renewed when they no longer work, and only those pods restart", async () => {
    const revoked = await tokenOf("scheduler");
    const others = await podNames("apiserver");
    await garden.delete("ServiceAccount", "garden/gardener-scheduler");
    const { stderr } = await succeed("reconcile");
    expect(stderr)
      .to.include("Renew the gardener-scheduler token, because it no longer works")
      .and.not.include(revoked);
    expect(await tokenOf("scheduler")).not.to.equal(revoked);
    expect(await podNames("apiserver")).to.deep.equal(others);
    await expectServing(virtual);
  });

  it("can be expiring ones, whose end is exported and which are kept while they last", async () => {
    const imports = { virtualGarden: { credentials: { type: "tokenRequest", expirationSeconds: 3600 } } };
    const { exports } = await succeed("reconcile", imports);
    expect(Date.parse(exports.tokenExpiry["gardener-apiserver"]) - Date.now()).to.be.within(3_300_000, 3_600_000);
    expect(await garden.get("Secret", "garden/gardener-scheduler-token")).to.equal(undefined);
    await expectServing(virtual);
    await expectQuiet(imports);
  });

  it("go back to token Secrets in one run", async () => {
    expect((await succeed("reconcile")).exports.tokenExpiry).to.deep.equal({});
    await expectQuiet();
  });
});

describe("a virtual garden without a token controller", () => {
  it("gets expiring tokens, with a warning", async () => {
    await reset();
    await garden.withoutControllers(["serviceaccount-token"]);
    const { exports, stderr } = await succeed("reconcile");
    expect(stderr).to.include("fills no token Secrets");
    expect(Object.keys(exports.tokenExpiry)).to.have.length(4);
    await expectQuiet();
  });
});
