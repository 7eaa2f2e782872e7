import { X509Certificate } from "node:crypto";
import { expect } from "chai";
import { checkInlineExpiry } from "../../../../src/components/gardener/settings/index.ts";
import { Findings, formatFinding } from "../../../../src/imports/findings.ts";
import { merged } from "../../../bed/merged.ts";
import { quotes } from "../../pki/fixtures.ts";
import { accepted, blamed, inline, issueAll, refused } from "../certificate-forms.ts";
import { apiServer, build, read, virtual } from "../inputs.ts";

/** The errors of `groundwork validate`. */
async function validate(more) {
  const { settings, errors } = await read(more);
  const findings = new Findings();
  if (settings) checkInlineExpiry(settings, findings, new Date());
  return [...errors, ...findings.errors.map(formatFinding)];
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
