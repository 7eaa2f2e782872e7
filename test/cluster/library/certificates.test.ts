import { X509Certificate } from "node:crypto";
import { expect } from "chai";
import { createCa, issue } from "../../bed/certificates.ts";
import { reset, runtime } from "../../bed/index.ts";
import { clientOf, library, rejection } from "./library.ts";

const {
  validateCAConfigurationFromSecretReferences: validateCA,
  validateTLSConfigurationFromSecretReferences: validateTLS,
} = library;
const fingerprint = (pem) => new X509Certificate(pem).fingerprint256;
const inVault = (name) => ({ name, namespace: "vault" });

describe("the library's checks of referenced certificates", () => {
  const client = clientOf(runtime);
  let ca, otherCa, leaf;

  before(async () => {
    await reset();
    [ca, otherCa] = await Promise.all([createCa("ours"), createCa("theirs")]);
    leaf = await issue(ca, { name: "api", hosts: ["api.garden.svc"] });
    for (const [name, values] of Object.entries({
      ca: { "ca.crt": ca.crt, "ca.key": ca.key },
      "public-ca": { "ca.crt": ca.crt },
      "no-ca": { "ca.crt": leaf.crt },
      tls: { "tls.crt": leaf.crt, "tls.key": leaf.key },
      keyless: { "tls.crt": leaf.crt },
      foreign: { "tls.crt": leaf.crt, "tls.key": ca.key },
    })) {
      await runtime.putSecret(`vault/${name}`, values);
    }
  });

  it("gives a CA with its key, or without", async () => {
    const found = await validateCA(client, inVault("ca"), "api.ca");
    expect(fingerprint(found.crt)).to.equal(fingerprint(ca.crt));
    expect(found.key).to.include("PRIVATE KEY");
    expect(await validateCA(client, inVault("public-ca"), "api.ca")).to.deep.equal({ crt: found.crt });
  });

  it("gives a pair that its CA signed", async () => {
    const found = await validateTLS(
      client,
      inVault("tls"),
      "api.tls",
      await validateCA(client, inVault("ca"), "api.ca"),
      { hosts: ["api.garden.svc"] },
    );
    expect(fingerprint(found.crt)).to.equal(fingerprint(leaf.crt));
    expect(found.key).to.include("PRIVATE KEY");
  });

  for (const [fault, call, message] of [
    [
      "a missing Secret",
      () => validateCA(client, { name: "ca" }, "a[0].b"),
      /^a\[0\].b.secretRef: Secret\/garden\/ca does not exist/,
    ],
    [
      "a CA that is none",
      () => validateCA(client, inVault("no-ca"), ["a"]),
      /^a.secretRef: Secret\/vault\/no-ca, key ca.crt: /,
    ],
    ["a missing key", () => validateTLS(client, inVault("keyless"), "a", ca.crt), /keyless, key tls.key: is missing/],
    ["a foreign key", () => validateTLS(client, inVault("foreign"), "a", ca.crt), /foreign, key tls.key: /],
    ["another CA", () => validateTLS(client, inVault("tls"), "a", otherCa.crt), /not signed by its CA/],
    ["a CA that is no PEM", () => validateTLS(client, inVault("tls"), "a", ""), /^ca: /],
    [
      "a missing name",
      () => validateTLS(client, inVault("tls"), "a", ca.crt, { hosts: ["other.svc"] }),
      /lack other.svc/,
    ],
  ]) {
    it(`refuses ${fault}`, async () => {
      const error = await rejection(call());
      expect(error.kind).to.equal("input");
      expect(error.message).to.match(message);
    });
  }

  it("does not take a refused read for a missing Secret", async () => {
    const stranger = clientOf({ kubeconfig: await runtime.kubeconfigFor("stranger") });
    const error = await rejection(validateCA(stranger, inVault("ca"), "a"));
    expect(error.kind).to.equal("failed");
    expect(error.message).to.match(/forbidden/i);
  });

  it("stops on a signal", async () => {
    expect(await rejection(validateCA(client, inVault("ca"), "a", { signal: AbortSignal.abort() }))).to.include({
      kind: "aborted",
    });
  });
});
