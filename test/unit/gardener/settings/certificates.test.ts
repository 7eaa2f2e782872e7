import { X509Certificate } from "node:crypto";
import { expect } from "chai";
import { checkInlineExpiry } from "../../../../src/components/gardener/control-plane/settings/certificates.ts";
import { Findings, formatFinding } from "../../../../src/imports/findings.ts";
import { merged } from "../../../bed/merged.ts";
import { certificate, quotes } from "../../pki/fixtures.ts";
import { accepted, blamed, inline, issueAll, newCa, places, refused, valid } from "../certificate-forms.ts";
import { apiServer, build, read, virtual } from "../inputs.ts";

/** The errors of `groundwork validate`, or its warnings. */
async function validate(more, severity = "errors") {
  const { settings, [severity]: early } = await read(more);
  const findings = new Findings();
  if (settings) checkInlineExpiry(settings, findings, new Date());
  return [...early, ...findings[severity].map(formatFinding)];
}

describe("inline certificates", () => {
  for (const [form, make] of Object.entries(accepted)) {
    it(`are accepted as ${form}, and cleaned`, async () => {
      const imports = inline(await make());
      expect(await validate(imports)).to.deep.equal([]);
      const { apiServer, admissionController, controllerManager, etcd } = (await read(imports)).settings.certificates;
      for (const { crt } of [
        apiServer.ca,
        apiServer.tls,
        admissionController.tls,
        controllerManager.tls,
        etcd.client,
      ]) {
        expect(crt).to.match(/^(-----BEGIN CERTIFICATE-----\n[\w+/=\n]+-----END CERTIFICATE-----\n)+$/);
      }
      expect(new X509Certificate(etcd.client.crt).subject).to.equal("CN=etcd");
    });
  }

  for (const [form, fault] of Object.entries(refused)) {
    it(`are refused for ${form}, at each field`, async () => {
      const material = await fault.make();
      // etcd's certificates are never ours, so their age is judged at once, and ends the reading.
      const imports = inline(material);
      const withoutEtcd = merged(imports, apiServer({ etcd: { caBundle: null, clientCert: null, clientKey: null } }));
      const report = [...(await validate(imports)), ...(await validate(withoutEtcd))].join("\n");
      for (const [, path] of blamed(fault))
        expect(report).to.match(new RegExp(`^${path}\\.\\w+: .*${fault.says}`, "m"));
      expect(quotes(report, material.ca.key) || quotes(report, material.leaves.apiServer.key ?? "")).to.equal(false);
    });
  }

  it("need a CA beside a leaf, and a key or a leaf beside a CA", async () => {
    const { ca, leaves } = await issueAll();
    expect((await validate(apiServer({ tls: leaves.apiServer }))).join()).to.match(/\.ca: is required/);
    expect((await validate(apiServer({ ca: { crt: ca.crt, key: "" } }))).join()).to.match(/\.ca\.key: is required/);
    expect((await validate(apiServer({ ca: { ...ca, secretRef: { name: "ca" } } }))).join()).to.include("together");
    expect(
      await validate(apiServer({ ca: { crt: ca.crt, key: "", rotated: false }, tls: leaves.apiServer })),
    ).to.deep.equal([]);
  });

  const verdict = async (more) => [...(await validate(more)), ...(await validate(more, "warnings"))];

  it("may have one CA for etcd's server and another for its clients", async () => {
    const { etcd } = (await issueAll()).leaves;
    const block = { caBundle: (await newCa()).crt, clientCert: etcd.crt, clientKey: etcd.key };
    expect(await verdict(apiServer({ etcd: block }))).to.deep.equal([]);
  });

  it("may be a self-signed leaf that is its own CA", async () => {
    const tls = await certificate("self", { dns: places.apiServer.dns, ...valid() });
    expect(await verdict(apiServer({ ca: { crt: tls.crt }, tls }))).to.deep.equal([]);
    const other = await certificate("other", valid());
    expect((await validate(apiServer({ ca: { crt: other.crt }, tls }))).join()).to.include("is not a CA");
    const pinned = apiServer({ etcd: { caBundle: tls.crt } });
    expect(await validate(pinned)).to.deep.equal([]);
    expect((await validate(pinned, "warnings")).join()).to.include("this very certificate");
  });

  it("may be a bundle whose first CA has expired", async () => {
    const caBundle = (await newCa(valid(-100, -1))).crt + (await newCa()).crt;
    expect(await verdict(apiServer({ etcd: { caBundle } }))).to.deep.equal([]);
  });

  it("bring a warning for a young CA that ends before the certificates that it is to sign", async () => {
    const ca = await newCa(valid(-1, 30));
    expect((await verdict(apiServer({ ca }))).join()).to.match(/\.ca\.crt: the CA expires on .* expire then too/);
    expect(await verdict(apiServer({ ca, tls: { validity: "240h" } }))).to.deep.equal([]);
  });

  it("need the name by which each topology calls the admission controller", async () => {
    const { ca, leaves } = await issueAll({ leaf: { dns: ["gardener-admission-controller.garden.svc"] } });
    const imports = { gardenerAdmissionController: { componentConfiguration: { ca, tls: leaves.admission } } };
    expect(await validate(imports)).to.deep.equal([]);
    expect((await validate(merged(imports, virtual))).join()).to.match(/lack gardener-admission-controller\.garden$/);
  });

  it("give an alerting Secret of the type certificate (D22)", async () => {
    const { ca, leaves } = await issueAll();
    const receiver = { authType: "certificate", url: "alerts.test", caCert: ca.crt, tlsCert: leaves.etcd.crt };
    const { secret } = await build({ alerting: [{ ...receiver, tlsKey: leaves.etcd.key }] });
    expect(secret("alerting-0")).to.deep.equal({
      auth_type: "certificate",
      url: "alerts.test",
      "ca.crt": ca.crt,
      "tls.crt": leaves.etcd.crt,
      "tls.key": leaves.etcd.key,
      insecure_skip_verify: "false",
    });
    expect((await validate({ alerting: [{ ...receiver, tlsKey: ca.key }] })).join()).to.include("alerting[0].tlsKey");
  });
});
