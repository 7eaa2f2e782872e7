import { expect } from "chai";
import { readInlineClient, readReferencedClient } from "../../../src/imports/supplied/client-pair.ts";
import { checkClient, checkAuthority, checkLeaf } from "../../../src/operation/keys/supplied-checks.ts";
import { readInline, readReferenced } from "../../../src/imports/supplied/index.ts";
import { Findings, formatFinding } from "../../../src/imports/findings.ts";
import { encodeData } from "../../../src/kube/secret-data.ts";
import { authority, certificate, days, now } from "../pki/fixtures.ts";

const root = await authority("root");
const ca = await authority("ca", { issuer: root });
const leaf = await certificate("leaf", { issuer: ca, usages: ["serverAuth"], dns: ["svc"] });
const client = await certificate("client", { issuer: ca, usages: ["clientAuth"] });

/** A field whose cluster is a stand-in that holds the one Secret `other/s`. */
function field(values, metadata = {}) {
  const secret = {
    metadata: { name: "s", namespace: "other", resourceVersion: "7", ...metadata },
    data: encodeData(values ?? {}),
  };
  const get = async ({ namespace, name }) => (values && namespace === "other" && name === "s" ? secret : undefined);
  return { path: ["x"], findings: new Findings(), namespace: "home", cluster: { label: "runtime cluster", get } };
}
const referenced = { secretRef: { name: "s", namespace: "other" } };
const errors = ({ findings }) => findings.errors.map(formatFinding);

describe("an inline block", () => {
  const cases = [
    ["tls", { validity: "1h" }, []],
    ["tls", { crt: leaf.crt }, ["x.key: is required, because crt is given"]],
    ["ca", { key: ca.key }, ["x.crt: is required, because key is given"]],
    ["signer", { crt: ca.crt, key: "" }, ["x.key: is required, because this CA has to sign"]],
    ["ca", { ...ca, ...referenced }, ["x.crt: cannot be given together with secretRef; remove one of them"]],
    ["tls", { crt: leaf.crt, key: ca.key }, ["x.key: the private key does not belong to the certificate"]],
    [
      "tls",
      { crt: "a", key: "b" },
      ["x.crt: is not PEM: it has no -----BEGIN line", "x.key: is not PEM: it has no -----BEGIN line"],
    ],
  ];
  for (const [role, block, expected] of cases) {
    it(`gives nothing and says: ${expected[0] ?? "nothing"}`, () => {
      const at = field();
      expect(readInline(block, role, at)).to.equal(undefined);
      expect(errors(at)).to.eql(expected);
    });
  }

  it("takes a CA with an empty key, as the exports have it", () => {
    expect(readInline({ crt: btoa(ca.crt), key: "" }, "ca", field())).to.eql({
      crt: ca.crt,
      source: "inline",
      path: ["x", "crt"],
    });
  });
});

describe("a referenced Secret", () => {
  const layouts = [
    ["ca.crt and ca.key", { "ca.crt": ca.crt, "ca.key": ca.key }, ca, "ca.crt"],
    ["ca.crt alone", { "ca.crt": ca.crt }, { crt: ca.crt }, "ca.crt"],
    ["cert-manager's layout", { "ca.crt": root.crt, "tls.crt": ca.crt, "tls.key": ca.key }, ca, "tls.crt"],
    ["the Secret of a leaf", { "ca.crt": ca.crt, "tls.crt": leaf.crt, "tls.key": leaf.key }, { crt: ca.crt }, "ca.crt"],
  ];
  for (const [name, values, expected, crtKey] of layouts) {
    it(`gives the CA from ${name}`, async () => {
      const { crt, key, source, secret } = await readReferenced(referenced, "ca", field(values));
      expect([crt, key, source]).to.eql([expected.crt, expected.key, "Secret/other/s"]);
      expect([secret.keys.crt, secret.resourceVersion, secret.managedBy]).to.eql([crtKey, "7", undefined]);
    });
  }

  const faults = [
    ["tls", { "tls.crt": leaf.crt }, "key tls.key: is missing or empty; the Secret has tls.crt"],
    ["ca", { "ca.pem": ca.crt }, "key ca.crt: is missing or empty; the Secret has ca.pem"],
    ["signer", { "ca.crt": ca.crt }, "key ca.key: is missing or empty; the Secret has ca.crt"],
    ["ca", { "ca.crt": ca.crt, "ca.key": root.key }, "key ca.key: the private key does not belong to the certificate"],
  ];
  for (const [role, values, message] of faults) {
    it(`is refused with: ${message}`, async () => {
      const at = field(values);
      expect(await readReferenced(referenced, role, at)).to.equal(undefined);
      expect(errors(at)).to.eql([`x.secretRef: Secret/other/s, ${message}`]);
    });
  }

  it("is sought in the component's namespace by default", async () => {
    const at = field({});
    await readReferenced({ secretRef: { name: "s" } }, "ca", at);
    expect(errors(at)).to.eql(["x.secretRef: Secret/home/s does not exist in the runtime cluster"]);
  });

  const managers = [
    [{ annotations: { "cert-manager.io/certificate-name": "c" } }, "cert-manager"],
    [{ ownerReferences: [{ kind: "ExternalSecret", name: "e" }] }, "ExternalSecret/e"],
    [{ labels: { "app.kubernetes.io/managed-by": "Helm" } }, "Helm"],
    [{ labels: { "app.kubernetes.io/managed-by": "groundwork" } }, undefined],
  ];
  for (const [metadata, manager] of managers) {
    it(`is managed by ${manager ?? "no one else"}`, async () => {
      const { secret } = await readReferenced(referenced, "ca", field({ "ca.crt": ca.crt }, metadata));
      expect(secret.managedBy).to.equal(manager);
    });
  }
});

describe("checking what was supplied", () => {
  const check = async (demands) => {
    const at = field({ "tls.crt": leaf.crt, "tls.key": leaf.key });
    const usable = checkLeaf(await readReferenced(referenced, "tls", at), {
      usage: "serverAuth",
      now,
      findings: at.findings,
      ...demands,
    });
    return { usable, errors: errors(at), warnings: at.findings.warnings.map(formatFinding) };
  };

  it("names field, Secret and key", async () => {
    expect((await check({ names: ["svc", "svc.garden"] })).errors).to.eql([
      "x.secretRef: Secret/other/s, key tls.crt: the certificate's subject alternative names lack svc.garden",
    ]);
  });

  it("warns past 80% and refuses once expired, unless the caller renews it", async () => {
    expect((await check({ now: days(90) })).warnings[0]).to.contain("past 80% of its life");
    expect((await check({ now: days(101) })).errors[0]).to.contain("expired on");
    expect(await check({ now: days(101), renewable: true })).to.eql({ usable: true, errors: [], warnings: [] });
  });

  it("refuses a leaf in a CA's place", () => {
    const at = field();
    expect(checkAuthority(readInline(leaf, "ca", at), { ...at, now })).to.equal(false);
    expect(errors(at)[0]).to.contain("x.crt: the certificate is not a CA");
  });

  it("reads a client pair from a Secret", async () => {
    const at = field({ "ca.crt": ca.crt, "tls.crt": client.crt, "tls.key": client.key });
    const material = await readReferencedClient(referenced, at);
    checkClient(material, { ...at, now });
    expect([material.ca.crt, material.ca.key, material.client.key, errors(at)]).to.eql([
      ca.crt,
      undefined,
      client.key,
      [],
    ]);
  });

  it("refuses a serving certificate as a client's", () => {
    const at = field();
    checkClient(readInlineClient({ caBundle: ca.crt, clientCert: leaf.crt, clientKey: leaf.key }, at), { ...at, now });
    expect(errors(at)).to.eql(["x.clientCert: the certificate lacks the extended key usage clientAuth"]);
  });
});
