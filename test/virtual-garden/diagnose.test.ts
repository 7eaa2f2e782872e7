import { expect } from "chai";
import { join } from "node:path";
import { issue } from "../bed/certificates.ts";
import { controllerRegistration, internalDomain, seed } from "../bed/gardener/landscape.ts";
import { reportOf, unpack } from "../bed/incident.ts";
import { passes, recordWrites, runtime } from "../bed/index.ts";
import { inTime, livePods, reconcile } from "../node/scenario.ts";
import { API_SERVER, describeGarden, gardenOf, landscape } from "../node/virtual-garden/landscape.ts";

const CORE = "/apis/core.gardener.cloud/v1beta1";
const LEASES = "/apis/coordination.k8s.io/v1/namespaces/gardener-system-seed-lease/leases";

describeGarden("diagnose, from the example account's kubeconfig alone", () => {
  const note = { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: "garden", name: "note" } };
  const imports = { internalDomain, gardenContents: { objects: [note] } };
  let exports, account;

  /** Waits until the cluster has noticed the fault, and gives the diagnosis. */
  const expectCause = (link, pattern, args = []) =>
    inTime(async () => {
      const report = await reportOf(["diagnose", ...args], account);
      const { subject, detail, log = [], remedy } = report.cause ?? {};
      expect(report.cause, report.stdout).to.include({ link, state: "broken" });
      expect([subject, detail, ...log, remedy].join("\n")).to.match(pattern);
      expect(report.code).to.equal(3);
      return report;
    });
  const expectHealthy = () =>
    inTime(async () => {
      const report = await reportOf("diagnose", account);
      expect(report.code, report.stdout).to.equal(0);
      return report;
    });
  const repair = async () => {
    await landscape.succeed(reconcile, imports);
    await expectHealthy();
  };
  const restart = async (labelSelector) => {
    for (const { metadata } of await livePods("garden", labelSelector))
      await runtime.delete("Pod", `garden/${metadata.name}`);
  };

  it("finds a new garden whole, and writes nothing", async () => {
    ({ exports } = await landscape.succeed(reconcile, imports));
    account = { runtime: await runtime.kubeconfigFor("system:serviceaccount:groundwork:groundwork", ["audited"]) };
    const writes = await recordWrites();
    const { states, links } = await expectHealthy();
    const chain = ["runtime cluster", "etcd", "kube-apiserver", "Gardener API", "webhooks", "programs", "seeds"];
    expect(Object.entries(states)).to.deep.equal(chain.map((name) => [name, "ok"]));
    expect(links[1].checks.map(({ detail }) => detail)).to.include("1 of 1 members serve");
    expect((await writes()).filter(({ subresource }) => subresource !== "portforward")).to.deep.equal([]);
  });

  it("has a history for each part, the one in the garden too", async () => {
    const { installations } = await reportOf("history", account);
    expect(installations.map(({ component }) => component)).to.deep.equal(["gardener", "garden-contents"]);
    const { stdout } = await landscape.succeed("history", imports);
    expect(stdout).to.match(/^control-plane in [^]*\ncontents in [^]*ConfigMap\/garden\/note created/);
  });

  it("names a crashing program, with its last words, and saves a bundle with none of the keys", async () => {
    const key = "garden/gardener-scheduler";
    const { containers } = (await runtime.get("Deployment", key)).spec.template.spec;
    containers[0].args = ["--config=/absent/config.yaml"];
    const strategy = { type: "Recreate", rollingUpdate: null };
    await runtime.patch("Deployment", key, { spec: { strategy, template: { spec: { containers } } } });
    const pattern =
      /gardener-scheduler\n.*exit code [1-9][^]*\/absent\/config\.yaml[^]*Correct the error that its log shows/;
    const { folder } = await expectCause("programs", pattern, ["--bundle=incident.tar.gz"]);

    const files = unpack(join(folder, "incident.tar.gz"));
    expect(files).to.include.keys("runtime/logs/virtual-garden-etcd-main-0/etcd.log", "garden/events.txt");
    expect(files["missing.txt"]).to.equal(undefined);
    const all = Object.values(files).join("\n");
    const keys = JSON.stringify(exports).match(
      /(?<=PRIVATE KEY-----\\n[^\\]{64}\\n)[^\\]{40}|(?<=secret: )[\w+/]{40}/g,
    );
    expect(keys).to.have.length.above(5);
    for (const secret of [...keys, internalDomain.stringCredentials.token]) expect(all).not.to.include(secret);
    await runtime.delete("Deployment", key);
    await repair();
  });

  it("names an unreachable webhook", async () => {
    const key = "garden/gardener-admission-controller";
    const { ports } = (await runtime.get("Service", key)).spec;
    await runtime.patch("Service", key, { spec: { ports: ports.map((port) => ({ ...port, targetPort: 9 })) } });
    // The kube-apiserver keeps its connection to the former pod.
    await restart("role=admission-controller");
    const { states } = await expectCause(
      "webhooks",
      /^webhook call\nfailed calling webhook .*refused[^]*Run reconcile/,
    );
    expect(states).to.include({ "Gardener API": "ok" });
    await repair();
  });

  it("names an expired certificate", async () => {
    const key = `garden/${API_SERVER}`;
    const valid = await runtime.secretData(key);
    const { ca } = exports.virtualGardenKeys.chains.serverCA.current;
    const hosts = [`${API_SERVER}.garden.svc`];
    const expired = await issue(ca, { name: API_SERVER, hosts, notAfter: new Date(Date.now() - 3_600_000) });
    const serve = async (crt, privateKey) => {
      await runtime.patch("Secret", key, { data: { "tls.crt": btoa(crt), "tls.key": btoa(privateKey) } });
      await restart("component=kube-apiserver");
    };
    await serve(expired.crt, expired.key);
    await inTime(
      passes(async () => {
        const pattern =
          /^Secret\/garden\/virtual-garden-kube-apiserver\nthe certificate in tls\.crt expired at .*\nRun reconcile/;
        const { links } = await expectCause("kube-apiserver", pattern);
        expect(links[2].checks.at(-1).detail).to.include("certificate has expired");
      }),
    );
    await serve(valid["tls.crt"], valid["tls.key"]);
    await expectHealthy();
  });

  it("names a stopped etcd, and not the programs that fail with it", async () => {
    await runtime.patch("StatefulSet", "garden/virtual-garden-etcd-main", { spec: { replicas: 0 } });
    await inTime(
      passes(async () => {
        const { states } = await expectCause("etcd", /etcd-main\nit is scaled to 0\nRun reconcile/);
        expect(states).to.include({ "kube-apiserver": "broken", seeds: "unchecked" });
      }),
    );
    await repair();
  });

  it("names a silent gardenlet", async () => {
    const garden = await gardenOf(exports);
    await garden.request("POST", `${CORE}/controllerregistrations`, controllerRegistration);
    // Admission knows the registration from a cache.
    await inTime(() => garden.request("POST", `${CORE}/seeds`, seed));
    await garden.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: "gardener-system-seed-lease" } });
    const renewTime = new Date(Date.now() - 300_000).toISOString().replace("Z", "000Z");
    await garden.request("POST", LEASES, { metadata: { name: seed.metadata.name }, spec: { renewTime } });
    await expectCause(
      "seeds",
      /^Seed\/first-seed\nits gardenlet is silent: it last renewed Lease.*\n.*deployment\/gardenlet/,
    );
  });

  it("takes a garden and an etcd without our marks for a user's, gets in by port-forward, and names that etcd", async () => {
    const etcd = "garden/virtual-garden-etcd-main";
    const unmarked = { metadata: { annotations: { "groundwork/installation": null } } };
    await runtime.delete("Secret", "garden/groundwork-gardener");
    await runtime.patch("Deployment", `garden/${API_SERVER}`, unmarked);
    await runtime.patch("StatefulSet", etcd, unmarked);
    const { links, states } = await expectCause("seeds", /gardenlet is silent/);
    expect(states).to.include({ "kube-apiserver": "ok", webhooks: "ok" });
    expect(links[1].checks[0].detail).to.equal("it answers the Gardener API server");

    await runtime.patch("StatefulSet", etcd, { spec: { replicas: 0 } });
    await expectCause("etcd", /^Service\/garden\/virtual-garden-etcd-main-client\n.*\nThis etcd is not Groundwork's/);
  });
});
