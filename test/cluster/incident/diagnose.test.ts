import { expect } from "chai";
import { join } from "node:path";
import { topologies } from "../../bed/gardener/index.ts";
import { expectWebhooksAnswer, impatient, runner } from "../../bed/gardener/installation.ts";
import { internalDomain, seed } from "../../bed/gardener/landscape.ts";
import { reportOf, unpack, withKubeconfigs } from "../../bed/incident.ts";
import {
  eventually,
  garden,
  kubeconfigText,
  passes,
  pods,
  recordWrites,
  reset,
  runtime,
  targetFor,
} from "../../bed/index.ts";

const [single, virtual] = topologies;
const alone = { runtime: runtime.kubeconfig };

describe("diagnose in a single cluster", () => {
  before(async () => {
    await reset();
    await runner(single).succeed("reconcile");
    await expectWebhooksAnswer(single);
  });

  it("finds every link whole, and writes nothing", async () => {
    const writes = await recordWrites();
    const { code, states, stdout } = await reportOf("diagnose", alone);
    expect(Object.keys(states)).to.deep.equal([
      "runtime cluster",
      "etcd",
      "Gardener API",
      "webhooks",
      "programs",
      "seeds",
    ]);
    expect(new Set(Object.values(states)), stdout).to.deep.equal(new Set(["ok"]));
    expect(code).to.equal(0);
    expect(await writes()).to.deep.equal([]);
  });

  it("reports imports of another installation than the cluster holds", async () => {
    const { code, stdout } = await runner(single).attempt("diagnose", { identity: "another-landscape" });
    expect(stdout).to.match(/The first broken link: runtime cluster\n {2}imports: .*another-landscape/);
    expect(code).to.equal(3);
  });

  it("names a webhook that the garden cannot call, although its pods are ready", async () => {
    const name = "gardener-admission-controller";
    const { webhooks } = await runtime.get("ValidatingWebhookConfiguration", name);
    for (const { clientConfig } of webhooks) clientConfig.caBundle = btoa(garden.clientCa.crt);
    await runtime.patch("ValidatingWebhookConfiguration", name, { webhooks });
    await eventually(
      passes(async () => {
        const { code, stdout } = await withKubeconfigs("diagnose", alone);
        expect(stdout).to.match(/The first broken link: webhooks\n.*failed calling webhook.*x509.*\n {2}Run reconcile/);
        expect(code).to.equal(3);
      }),
    );
  });

  it("reports a lost state, and how to get it back", async () => {
    await runtime.delete("Secret", "garden/groundwork-gardener");
    const { code, links } = await reportOf("diagnose", alone);
    const check = links[0].checks.find(({ subject }) => subject === "state");
    expect(check.state).to.equal("degraded");
    expect(check.detail).to.match(/groundwork-gardener.* is gone.*--restore-from/);
    expect(code).to.equal(3);
  });

  it("names a runtime cluster that refuses it once, and checks no further", async () => {
    const stranger = kubeconfigText({ server: runtime.server, ca: runtime.ca.crt, token: "not-a-known-token" });
    const { code, cause, links } = await reportOf("diagnose", { runtime: stranger });
    expect(code).to.equal(3);
    expect(cause.link).to.equal("runtime cluster");
    expect(links.slice(1).flatMap(({ checks }) => checks)).to.deep.equal([]);
  });
});

describe("diagnose with a user's virtual garden", () => {
  const { succeed, attempt } = runner(virtual);
  const both = { ...alone, garden: garden.kubeconfig };
  const marker = (place) => `marker-${place}-marker`;
  const printed = ["dns", "user", "smtp", "variable", "contents", "volume", "nested"].map(marker);
  const contents = { apiVersion: "v1", kind: "Secret", metadata: { namespace: "garden", name: "of-contents" } };
  const imports = {
    virtualGarden: { internalServer: garden.server },
    gardenContents: { objects: [{ ...contents, stringData: { value: marker("contents") } }] },
    internalDomain: { ...internalDomain, stringCredentials: { token: marker("dns"), username: marker("user") } },
    alerting: [
      {
        authType: "smtp",
        toEmailAddress: "to@example.test",
        fromEmailAddress: "from@example.test",
        smarthost: "smtp.example.test:587",
        authUsername: "sender",
        authIdentity: "sender",
        authPassword: marker("smtp"),
      },
    ],
  };
  const crashing = {
    ...imports,
    gardenerScheduler: { deploymentConfiguration: { env: [{ name: "SETTING", value: marker("variable") }] } },
  };
  before(async () => {
    await reset();
    await succeed("reconcile", imports);
    await expectWebhooksAnswer(virtual);
  });

  it("gets into the garden as the Gardener API server does, and finds a gardenlet that has never reported", async () => {
    await garden.request("POST", "/apis/core.gardener.cloud/v1beta1/seeds", seed);
    const { cause, states, stdout } = await reportOf("diagnose", alone);
    expect(states, stdout).to.include({ "kube-apiserver": "ok", webhooks: "ok", seeds: "broken" });
    expect(cause).to.include({ subject: "Seed/first-seed" });
    expect(cause.detail).to.include("never renewed Lease/gardener-system-seed-lease/first-seed");
  });

  it("names a crashing program, and leaves no planted marker in an Event, the history or a bundle", async () => {
    await runtime.putSecret("garden/of-someone-else", {
      plain: marker("volume"),
      config: `password: ${marker("nested")}`,
    });
    await runtime.patch("Service", "garden/gardener-scheduler", {
      metadata: { annotations: { note: marker("note") } },
    });
    await runtime.delete("Deployment", "garden/gardener-scheduler");
    await eventually(async () => (await runtime.list("Pod", { labelSelector: "role=scheduler" })).length === 0);
    const log = `given ${printed.join(" ")} ${btoa(printed[0])}\npanic: cannot log in with ${printed[0]}`;
    await pods.set("gardener-scheduler", "crash", { log });
    expect((await attempt("reconcile", crashing, { env: impatient })).code).to.equal(1);

    const bundle = "--bundle=incident.tar.gz";
    const bare = await reportOf(["diagnose", bundle], both);
    const withImports = await attempt(["diagnose", bundle], crashing);
    expect(bare.cause).to.deep.include({ link: "programs", log: ["panic: cannot log in with ***"] });
    expect(bare.lastRun.error).to.include("cannot log in with ***");
    expect(withImports.stdout).to.include("The first broken link: programs");

    const bundles = [bare, withImports].map(({ folder }) => unpack(join(folder, "incident.tar.gz")));
    for (const files of bundles) {
      expect(files).to.include.keys(
        "diagnosis.json",
        "history.json",
        "runtime/objects/Service/garden/gardener-scheduler.yaml",
      );
      expect(files["garden/objects/Secret/garden/internal-domain-internal-example-test.yaml"]).to.match(
        /token: .\*\*\*/,
      );
      expect(files["runtime/events.txt"]).to.include("Warning Lease/groundwork-gardener ReconcileFailed");
      const [, text] = Object.entries(files).find(([name]) => name.includes("/logs/gardener-scheduler"));
      expect(text).to.include(`given${" ***".repeat(printed.length + 1)}`);
    }
    expect(JSON.parse(bundles[1]["status.json"]).parts[0].health).not.to.be.empty;
    const history = await attempt(["history", "-o", "json"], crashing);
    const results = JSON.parse(history.stdout).installations.map(({ part, runs }) => `${part} ${runs[0].result}`);
    expect(results).to.deep.equal(["control-plane failed", "contents succeeded"]);
    const lists = [runtime, garden].flatMap((cluster) => [cluster.list("Event"), cluster.list("Lease")]);
    const stored = [history.stdout, await Promise.all(lists)];
    const all = JSON.stringify([stored, bundles, bare.stdout, withImports.stdout, withImports.stderr]);
    expect(all.match(/.{0,80}(marker-|PRIVATE KEY-----\\n\w)/g)).to.equal(null);
    for (const secret of [...printed.map(btoa), runtime.token, garden.token]) expect(all).not.to.include(secret);
  });

  it("names a garden that is away, and still reports the runtime cluster's programs", async () => {
    await garden.stopApiServer();
    const { stdout } = await attempt(["diagnose", "-o", "json"], {
      virtualGarden: { kubeconfig: targetFor(garden.kubeconfig) },
    });
    const { cause, links } = JSON.parse(stdout);
    expect(cause).to.include({ link: "kube-apiserver", state: "broken" });
    expect(links.map(({ state }) => state).slice(-2)).to.deep.equal(["broken", "unchecked"]);
    expect(JSON.stringify(links).match(/cannot ask whether it is ready/g)).to.have.length(1);
  });
});
