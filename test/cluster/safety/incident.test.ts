import { expect } from "chai";
import { createCa } from "../../bed/certificates.ts";
import { startProxy } from "../../bed/fault-proxy.ts";
import { topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { garden, groundwork, kubeconfigText, reset, runtime, succeed, targetFor } from "../../bed/index.ts";
import { otherComponents } from "../components.ts";
import { api } from "../day-two/views.ts";

const nobody = targetFor(kubeconfigText({ server: "https://127.0.0.1:1", ca: garden.ca.crt, token: "unused" }));
const PROMETHEUS = ["status", "--output=prometheus"];
const expiriesIn = ({ stdout }) => stdout.match(/^groundwork_credential_expiry.*/gm) ?? [];

describe("Gardener's status in an incident", () => {
  const gardener = runner(topologies[1]);
  const imports = api({ ca: { secretRef: { namespace: "pki", name: "ca" } } });
  let expiries;

  before(async () => {
    await reset();
    const { crt, key } = await createCa("theirs");
    await runtime.putSecret("pki/ca", { "ca.crt": crt, "ca.key": key });
    await gardener.succeed("reconcile", imports);
    expiries = expiriesIn(await gardener.attempt(PROMETHEUS, imports));
    expect(expiries).to.have.length.at.least(5);
  });

  it("reports the runtime cluster while the garden is away, and names the garden once", async () => {
    const { code, stdout, stderr } = await gardener.attempt("status", {
      ...imports,
      virtualGarden: { kubeconfig: nobody },
    });
    expect(code, stderr).to.equal(3);
    expect(stdout)
      .to.match(/Deployment\/garden\/gardener-scheduler +1\/1 .* ready/)
      .and.match(/API server CA /);
    expect((stdout + stderr).match(/virtual garden.*/g)).to.have.length(1);
    expect(stdout).to.match(/virtual garden: .*ECONNREFUSED/);
  });

  it("does so within --timeout when the garden is silent", async () => {
    const proxy = await startProxy(garden, () => "silence");
    const silent = { ...imports, virtualGarden: { kubeconfig: proxy.target } };
    const env = { GROUNDWORK_REQUEST_TIMEOUT_SECONDS: "2" };
    const result = await gardener.attempt(PROMETHEUS, silent, { env }).finally(() => proxy.close());
    expect(result.code, result.stderr).to.equal(3);
    expect(expiriesIn(result)).to.have.members(expiries);
  });

  it("says that it knows nothing while the runtime cluster is away", async () => {
    const { code, stdout } = await gardener.attempt(["status", "--output=json"], {
      ...imports,
      runtimeCluster: nobody,
    });
    const { result, troubles, problems } = JSON.parse(stdout);
    expect([code, result, troubles]).to.deep.equal([3, "trouble", ["state unknown"]]);
    expect(problems).to.have.length(1);
  });

  it("gives health 0 and every expiry while a referenced Secret is missing, and claims no drift", async () => {
    await runtime.delete("Secret", "pki/ca");
    const result = await gardener.attempt(PROMETHEUS, imports);
    expect(result.code).to.equal(3);
    expect(result.stderr).to.include("Secret/pki/ca");
    expect(result.stdout)
      .to.include('groundwork_healthy{component="gardener"} 0')
      .and.not.match(/^groundwork_drifted/m);
    expect(result.stdout).to.include('object="APIService/v1beta1.core.gardener.cloud"} 1');
    expect(expiriesIn(result)).to.have.members(expiries);
  });
});

describe("the status of a component whose second cluster is away", () => {
  for (const { name, prepare, input, deployment } of otherComponents.slice(0, 3)) {
    it(`has the health and the expiries of ${name} in the runtime cluster`, async () => {
      await prepare();
      await succeed("reconcile", input());
      const expiries = expiriesIn(await succeed(PROMETHEUS, input())).filter(
        (line) => !line.includes('name="agent certificate"'),
      );
      const result = await groundwork(PROMETHEUS, {
        ...input(),
        imports: { ...input().imports, hostedCluster: nobody },
      });
      expect(result.code, result.stderr).to.equal(3);
      expect(result.stdout).to.include(`object="Deployment/${deployment}"} 1`);
      expect(expiries).not.to.be.empty;
      expect(expiriesIn(result)).to.have.members(expiries);
    });
  }
});
