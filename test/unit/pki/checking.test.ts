import { expect } from "chai";
import { authorityProblems, leafProblems } from "../../../src/pki/index.ts";
import { authority, certificate, nameConstraint, now, rsaKey } from "./fixtures.ts";

const root = await authority("root");
const middle = await authority("middle", { issuer: root });
const kinds = (problems) => problems.map(({ kind }) => kind);

describe("checking a CA", () => {
  const cases = [
    ["a CA", {}, []],
    ["a leaf", { ca: false }, ["not-a-ca"]],
    ["a CA that may not sign certificates", { keyUsage: "digitalSignature" }, ["not-a-ca"]],
    ["an expired CA", { from: -9, to: -1 }, ["expired"]],
    ["a future CA", { from: 1 }, ["not-yet-valid"]],
  ];
  for (const [name, options, expected] of cases) {
    it(`${expected.length ? "refuses" : "accepts"} ${name}`, async () => {
      expect(kinds(authorityProblems((await authority("a", options)).crt, { now, signs: true }))).to.eql(expected);
    });
  }

  it("accepts an expired member of a bundle, unless that one has to sign", async () => {
    const bundle = (await authority("old", { from: -9, to: -1 })).crt + root.crt;
    expect(authorityProblems(bundle, { now, signs: false })).to.eql([]);
    expect(authorityProblems(bundle, { now, signs: true })[0].message).to.contain("expired on 2029-12-31T00:00:00Z");
  });
});

describe("checking a leaf", () => {
  const serving = { issuer: root, usages: ["serverAuth"], dns: ["api.garden.svc"] };
  const check = (crt, ca) => leafProblems(crt, { usage: "serverAuth", ca, names: ["api.garden.svc"], now });

  const cases = [
    ["a fitting leaf", {}, []],
    ["a leaf without extended usages", { usages: undefined }, []],
    ["a wildcard", { dns: ["*.garden.svc"] }, []],
    ["a name in capitals", { dns: ["API.garden.svc"] }, []],
    ["a wildcard over two labels", { dns: ["*.svc"] }, ["names"]],
    ["a name that is only the common name", { dns: [] }, ["names"]],
    ["a client certificate", { usages: ["clientAuth"] }, ["usage"]],
    ["an expired leaf", { from: -9, to: -1 }, ["expired"]],
    ["a future leaf", { from: 1 }, ["not-yet-valid"]],
    ["a SHA-1 signature", { hash: "SHA-1" }, ["algorithm"]],
    ["a leaf whose intermediate is missing", { issuer: middle }, ["signer"]],
    ["several faults at once", { issuer: undefined, usages: ["clientAuth"], dns: [] }, ["usage", "names", "signer"]],
  ];
  for (const [name, options, expected] of cases) {
    it(`${expected.length ? "refuses" : "accepts"} ${name}`, async () => {
      const { crt } = await certificate("api.garden.svc", { ...serving, ...options });
      expect(kinds(check(crt, root.crt))).to.eql(expected);
    });
  }

  it("finds an intermediate behind the leaf or in the bundle", async () => {
    const { crt } = await certificate("a", { ...serving, issuer: middle, key: rsaKey });
    expect(
      [check(crt + middle.crt, root.crt), check(crt, root.crt + middle.crt), check(crt, middle.crt)].flat(),
    ).to.eql([]);
  });

  it("does not trust a root that only the leaf brings along, nor a CA of the same name", async () => {
    const impostor = await authority("root");
    const { crt } = await certificate("a", { ...serving, issuer: impostor });
    expect(kinds(check(crt + impostor.crt, root.crt))).to.eql(["signer"]);
  });

  const issuers = [
    ["is no CA", { ca: false }, "not signed by its CA"],
    ["has expired", { from: -9, to: -1 }, "a CA in its chain expired"],
    ["is for clients only", { usages: ["clientAuth"] }, "does not allow the usage serverAuth"],
    ["permits another domain", { more: [nameConstraint(0xa0, "example.com")] }, "forbid api.garden.svc"],
    ["excludes the domain", { more: [nameConstraint(0xa1, ".svc")] }, "forbid api.garden.svc"],
    ["permits the domain", { more: [nameConstraint(0xa0, "garden.svc")] }, undefined],
  ];
  for (const [name, options, reason] of issuers) {
    it(`${reason ? "refuses" : "accepts"} an intermediate that ${name}`, async () => {
      const issuer = await authority("between", { issuer: root, ...options });
      const problems = check((await certificate("a", { ...serving, issuer })).crt + issuer.crt, root.crt);
      if (reason) expect(problems[0].message).to.contain(reason);
      else expect(problems).to.eql([]);
    });
  }

  it("refuses a chain that is longer than its root allows", async () => {
    const strict = await authority("strict", { pathLength: 0 });
    const issuer = await authority("between", { issuer: strict });
    const { crt } = await certificate("a", { ...serving, issuer });
    expect(check(crt + issuer.crt, strict.crt)[0].message).to.contain("longer than");
  });
});
