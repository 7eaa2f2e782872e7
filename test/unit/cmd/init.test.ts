import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect } from "chai";
import { load } from "js-yaml";
import { admissible } from "../../../cmd/init/admissible.ts";
import { withoutDefaults } from "../../../cmd/init/without-defaults.ts";
import { loadSchema } from "../../../schemas/index.js";
import { InputError } from "../../../src/imports/findings.ts";
import { groundwork, succeed } from "../../bed/groundwork.ts";
import { merged } from "../../bed/merged.ts";
import { readExample } from "../gardener/inputs.ts";

describe("init --landscape", () => {
  let run, text, fits;
  before(async () => {
    run = await succeed(["init", "--landscape", "--version", "v1.149.3", "--imports", "git/landscape.yaml"]);
    text = readFileSync(join(run.folder, "git/landscape.yaml"), "utf8");
    const [, schema] = /^# yaml-language-server: \$schema=(.+)\n/.exec(text);
    const ajv = new Ajv({ strict: false, validateFormats: false, inlineRefs: false, code: { optimize: false } });
    fits = ajv.compile(JSON.parse(readFileSync(join(run.folder, "git", schema), "utf8")));
  });

  it("needs no kubeconfig, and writes a valid file with no Target and no descriptor", async () => {
    expect(load(text)).to.have.keys("version", "virtualGarden", "gardenerAPIServer");
    expect(readdirSync(run.folder, { recursive: true })).to.have.members([
      "git",
      "git/.gitignore",
      "git/landscape.yaml",
      "git/groundwork.schema.json",
    ]);
    expect(run.stdout).to.include("groundwork plan --imports git/landscape.yaml --kubeconfig FILE");
    await succeed(["validate", "--imports", join(run.folder, "git/landscape.yaml")]);
  });

  it("names a schema that takes that file, the examples, and a source in place of any value", () => {
    const sources = {
      version: { fromEnv: "VERSION" },
      virtualGarden: { etcd: { replicas: { fromEnv: "MEMBERS" } }, kubeAPIServer: { fromFile: "api.yaml" } },
      defaultDomains: [{ fromFile: "domain.yaml" }],
      internalDomain: {
        domain: "example.com",
        provider: "aws-route53",
        stringCredentials: { KEY: { fromFile: "key" } },
      },
    };
    for (const imports of [
      load(text),
      merged(load(text), sources),
      ...["full.yaml", "landscape.yaml"].map(readExample),
    ]) {
      expect(fits(imports), JSON.stringify(fits.errors)).to.equal(true);
    }
  });

  it("names a schema that finds a misspelt field, a wrong type and a source with more beside it", () => {
    for (const fault of [
      { virtualGarden: { etcd: { replcas: 3 } } },
      { identity: [] },
      { identity: { fromEnv: "A", b: 1 } },
    ]) {
      expect(fits(merged(load(text), fault)), JSON.stringify(fault)).to.equal(false);
    }
  });
});

describe("init", () => {
  for (const [line, message] of [
    ["--landscape", "--version: give the version"],
    ["--landscape --version v1.149.3 --component-descriptor d.yaml", "cannot be used with"],
    ["--landscape --version v1.100.0", "--version: Gardener v1.100.0 is outside the supported versions"],
    ["--version v1.100.0 --component gardenlet", "--version: Gardener v1.100.0 is outside"],
    ["--from-cluster --version v2.0.0", "--version: Gardener v2.0.0 is outside"],
    ["--version v1.149.3 --etcd-url ftp://etcd", "--etcd-url: "],
    ["--version v0.10.0 --component cluster-proxy --etcd-url http://etcd", "--etcd-url: applies only to Gardener"],
    ["--from-cluster", "--kubeconfig: give the kubeconfig"],
    ["--from-cluster --component cluster-proxy", "applies only to Gardener"],
  ]) {
    it(`refuses ${line}`, async () => {
      const { code, stderr, folder } = await groundwork(["init", ...line.split(" ")]);
      expect(stderr).to.include(message);
      expect([code, readdirSync(folder)]).to.deep.equal([2, []]);
    });
  }

  it("writes an unsupported version on request", async () => {
    const { folder } = await succeed(["init", "--landscape", "--version", "v1.999.0", "--allow-unsupported-version"]);
    expect(load(readFileSync(join(folder, "imports.yaml"), "utf8")).version).to.equal("v1.999.0");
  });

  it("leaves out defaults, but neither a block that turns something on nor a late default", async () => {
    const { schema } = await loadSchema("gardener", "imports");
    const rbac = { seedAuthorizer: { enabled: false } };
    const given = {
      rbac,
      gardenerScheduler: { deploymentConfiguration: { replicaCount: 1, vpa: false } },
      gardenerAPIServer: {
        componentConfiguration: { logLevel: "info", logVerbosity: 0, audit: { log: { maxSize: 100 } } },
      },
    };
    expect(withoutDefaults(given, schema)).to.deep.equal({
      rbac,
      gardenerAPIServer: { componentConfiguration: { logVerbosity: 0, audit: { log: {} } } },
    });
  });

  it("gives up a refused item and keeps its neighbours, but never a whole block", async () => {
    const load = async ({ a }) => {
      const index = a.list.findIndex(({ name }) => !name);
      if (index >= 0) throw new InputError([{ path: ["a", "list", index, "name"], message: "is required" }]);
      if (a.bad) throw new InputError([{ path: ["a", "bad"], message: "is bad" }]);
    };
    const { imports, omitted } = await admissible({ a: { list: [{}, { name: "kept" }, {}] } }, load);
    expect([imports, omitted.length]).to.deep.equal([{ a: { list: [{ name: "kept" }] } }, 2]);
    expect(await admissible({ a: { list: [], bad: true } }, load).catch(String)).to.include("a.bad: is bad");
  });
});
