import { expect } from "chai";
import { topologies } from "../../bed/gardener/index.ts";
import { expectServing, expectWebhooksAnswer, runner } from "../../bed/gardener/installation.ts";
import { reset, runtime } from "../../bed/index.ts";
import { issueAll, newCa, places, valid } from "../../unit/gardener/certificate-forms.ts";
import { certificate, newKey } from "../../unit/pki/fixtures.ts";
import { api, expectRefusal } from "../day-two/views.ts";

const [single, virtual] = topologies;
const { succeed, attempt } = runner(single);

describe("Gardener, as the programs around it see it", () => {
  beforeEach(reset);

  it("is trusted by a self-signed leaf, and by a short-lived Ed25519 CA", async () => {
    const { crt, key } = await certificate("self", { dns: places.apiServer.dns, ...valid() });
    await runtime.putSecret("pki/self-signed", { "tls.crt": crt, "tls.key": key, "ca.crt": crt });
    const secretRef = { namespace: "pki", name: "self-signed" };
    const ca = await newCa({ key: newKey("ed25519", {}), ...valid(-1, 30) });
    const { stderr } = await succeed("reconcile", {
      ...api({ ca: { secretRef }, tls: { secretRef } }),
      gardenerAdmissionController: { componentConfiguration: { ca } },
    });
    expect(stderr).to.match(/gardenerAdmissionController.*the CA expires on/);
    await expectServing(single);
    await expectWebhooksAnswer(single);
  });

  it("presents its certificate to an etcd that is named without a scheme", async () => {
    const { ca, leaves } = await issueAll();
    const etcd = {
      url: "etcd.garden.svc:2379",
      caBundle: ca.crt,
      clientCert: leaves.etcd.crt,
      clientKey: leaves.etcd.key,
    };
    expect((await succeed("render", api({ etcd }))).stdout).to.include("--etcd-certfile=");
  });

  it("does not replace the CA that etcd knows its client by", async () => {
    const { ca, leaves } = await issueAll();
    await runtime.putSecret("pki/ca", { "ca.crt": ca.crt, "ca.key": ca.key });
    const etcd = { caBundle: (await newCa()).crt, clientCert: leaves.etcd.crt, clientKey: leaves.etcd.key };
    const managed = { secretRef: { namespace: "pki", name: "ca" }, managed: true, keyAlgorithm: "ECDSA-P384" };
    const trusted = async (more) => (await succeed("render", api({ ca: managed, ...more }))).stdout;
    expect(await trusted({ etcd })).to.include(btoa(ca.crt));
    expect(await trusted({})).to.not.include(btoa(ca.crt));
  });

  it("cannot be its own Seed from v1.148, unless its garden is a virtual one", async () => {
    const labels = { "gardener.cloud/purpose": "global-monitoring-secret-replica" };
    await runtime.putSecret("garden/seed-global-monitoring", { username: "a", password: "b" }, { labels });
    await expectRefusal(
      () => attempt("reconcile"),
      /seed-global-monitoring was made by a gardenlet.*Use a virtual garden/,
    );
    await runner(single, { version: "v1.147.0" }).succeed("render");
    await runner(virtual).succeed("render");
  });
});
