import { expect } from "chai";
import { newOperation } from "../../../src/index.ts";
import { base, entry, specified, targetAt } from "../landscape/input.ts";
import { readFiles } from "./sources.ts";

const SOURCE = { fromEnv: "VALUE" };
const FILE = { fromFile: "value" };
const metadata = { namespace: "garden", name: "one" };
const listOf = (...items: object[]) => ({ apiVersion: "v1", kind: "List", items });
const secret = (stringData: object) => ({ apiVersion: "v1", kind: "Secret", metadata, stringData });
const chart = (values: unknown) => ({
  apiVersion: "core.gardener.cloud/v1",
  kind: "ControllerDeployment",
  metadata: { name: "one" },
  helm: { values },
});
const holding = (...objects: object[]) => ({ ...base, gardenContents: { objects } });

/** The settings of each part, with `text` as the variable VALUE and as the file `value`. */
async function partsOf(imports: object, text: string) {
  const { parts, errors } = await readFiles({ "imports.yaml": imports, value: text }, { variables: { VALUE: text } });
  expect(errors).to.deep.equal([]);
  return parts;
}

const objectOf = async (object: object, text: string) =>
  (await partsOf(holding(object), text)).contents.contents[0].object;

const TOKENS = [
  "012345",
  "1.10",
  "1e5",
  "0x1F",
  "1_000",
  "12345678901234567891",
  "123 #x",
  ".inf",
  "#abc",
  "*abc",
  "!abc",
  "@abc",
  "&abc",
  "%abc",
  "|abc",
  "`abc",
  "null",
  "~",
  "no",
  "2027-01-05",
  " padded",
];
const YAML = ["3", "true", "[1,2]", "a: b", "- a", '"quoted"', "{broken", '{\n  "type": "service_account"\n}\n'];

describe("a variable arrives as typed", () => {
  const places: Record<string, (text: string) => Promise<unknown>> = {
    "a chart's values": async (text) => (await objectOf(chart({ a: { b: SOURCE } }), text)).helm.values.a.b,
    "a list in a chart's values": async (text) => (await objectOf(chart({ a: [SOURCE] }), text)).helm.values.a[0],
    "an Extension's values": async (text) => {
      const extension = { helm: { ociRepository: { ref: "registry.example.test/a:1" } }, values: { a: SOURCE } };
      const typed = { apiVersion: "operator.gardener.cloud/v1alpha1", kind: "Extension", metadata: { name: "one" } };
      return (await objectOf({ ...typed, spec: { deployment: { extension } } }, text)).helm.values.a;
    },
    "an object's providerConfig": async (text) =>
      (await objectOf({ ...chart({}), providerConfig: { a: SOURCE } }, text)).providerConfig.a,
    "a Seed's providerConfig": async (text) => {
      const seeds = [entry(specified({ provider: { providerConfig: { planted: SOURCE } } }))];
      const settings = JSON.stringify((await partsOf({ ...base, seeds }, text))["seed/first"]);
      return JSON.parse(/"planted":("(?:[^"\\]|\\.)*")/.exec(settings)?.[1] ?? "null");
    },
    "a Secret in a List": async (text) => atob((await objectOf(listOf(secret({ a: SOURCE })), text)).data.a),
    "a Secret in a List in a List": async (text) =>
      atob((await objectOf(listOf(listOf(secret({ a: SOURCE }))), text)).data.a),
    "an annotation in a List": async (text) => {
      const object = { ...secret({}), metadata: { ...metadata, annotations: { a: SOURCE } } };
      return (await objectOf(listOf(object), text)).metadata.annotations.a;
    },
  };
  for (const [place, valueOf] of Object.entries(places)) {
    it(`in ${place}`, async () => {
      for (const text of [...TOKENS, ...YAML]) expect(await valueOf(text)).to.equal(text);
    });
  }

  it("but is YAML where the schema wants a map", async () =>
    expect((await objectOf(chart(SOURCE), "{ replicas: 3 }")).helm.values).to.deep.equal({ replicas: 3 }));

  it("but may be any map of a Target", async () => {
    const seedCluster = { spec: SOURCE };
    const spec = JSON.stringify(targetAt("seed").spec);
    const seeds = [entry({ seedCluster, gardenServer: "https://garden.example.test" })];
    expect(await partsOf({ ...base, seeds }, spec)).to.have.property("seed/first");
  });
});

describe("a file, where there is no schema,", () => {
  const valueOf = async (text: string) => (await objectOf(chart({ a: FILE }), text)).helm.values.a;

  it("is text if YAML would change or refuse its one line", async () => {
    for (const text of TOKENS) expect(await valueOf(`${text}\n`)).to.equal(text);
  });

  it("is YAML if it holds a map, a list, a quoted text, or a number or boolean that stays the same", async () => {
    for (const [text, value] of [
      ["a: 1", { a: 1 }],
      ["[1, 2]", [1, 2]],
      ['"3"', "3"],
      ["3", 3],
      ["false", false],
    ]) {
      expect(await valueOf(`${text}\n`)).to.deep.equal(value);
    }
  });

  it("is refused if it is a broken map", async () => {
    const { errors } = await readFiles({ "imports.yaml": holding(chart({ a: FILE })), value: "{ a: 1" });
    expect(errors.join()).to.include("is not valid YAML");
  });
});

describe("an object in a List", () => {
  const errorsOf = async (imports: object | string) => (await readFiles({ "imports.yaml": imports })).errors;

  it("takes a JSON file as the text of a Secret", async () => {
    const text = '{\n  "type": "service_account"\n}\n';
    expect(atob((await objectOf(listOf(secret({ a: FILE })), text)).data.a)).to.equal(text);
  });

  it("keeps numbers as they are spelled where text is wanted, also when the List comes from a file", async () => {
    const text = JSON.stringify(listOf(secret({ a: "?" }))).replace('"?"', "012345");
    expect(atob((await objectOf(FILE, text)).data.a)).to.equal("012345");
  });

  it("keeps the nulls of a chart's values", async () =>
    expect((await objectOf(listOf(chart({ a: null })), "")).helm.values).to.deep.equal({ a: null }));

  it("is refused as it would be outside, with its own path", async () => {
    const wrong = secret({ a: [1, 2] });
    const [outside] = await errorsOf(holding(wrong));
    expect(outside).to.include("objects[0].stringData.a: must be");
    expect(await errorsOf(holding(listOf(chart({}), listOf(wrong))))).to.deep.equal([
      outside.replace("objects[0]", "objects[0].items[1].items[0]"),
    ]);
  });
});

describe("a number in a chart's values", () => {
  it("is refused if it would be rounded", async () => {
    const imports = JSON.stringify(holding(chart({ a: "?" }))).replace('"?"', "12345678901234567891");
    expect((await readFiles({ "imports.yaml": imports })).errors.join()).to.include(
      "helm.values.a: must be a number between",
    );
  });
});

describe("an overlay over credentials", () => {
  const { domain, provider } = base.internalDomain;
  const given = (stringCredentials: object) => ({ domain, provider, stringCredentials });
  const files = {
    "staging.yaml": { token: "staging" },
    "production.yaml": { key: "production" },
    "staging-domain.yaml": { ...given({ token: "staging" }), zone: "staging" },
    "production-domain.yaml": given({ key: "production" }),
  };
  const keysOf = async (below: object, over: object) => {
    const layers = { "imports.yaml": { ...base, internalDomain: below }, "a.yaml": { internalDomain: over } };
    const { parts, errors } = await readFiles({ ...files, ...layers }, { overlays: ["a.yaml"] });
    expect(errors).to.deep.equal([]);
    return Object.keys(parts["control-plane"].domains[0].data);
  };
  const bases = {
    "a source": given({ fromFile: "staging.yaml" }),
    "a source that cannot be read": given({ fromEnv: "UNSET" }),
    "plain fields": given({ token: "staging" }),
    "a source further up": { fromFile: "staging-domain.yaml" },
  };

  for (const [title, below] of Object.entries(bases)) {
    it(`replaces ${title} by its source`, async () => {
      expect(await keysOf(below, { stringCredentials: { fromFile: "production.yaml" } })).to.deep.equal(["key"]);
      expect(await keysOf(below, { fromFile: "production-domain.yaml" })).to.deep.equal(["key"]);
    });
  }

  it("merges its plain fields into a source", async () =>
    expect(await keysOf(bases["a source"], { stringCredentials: { key: "own" } })).to.have.members(["token", "key"]));
});

describe("an overlay's source over other settings", () => {
  const deploymentOf = async (below: object) => {
    const files = {
      "imports.yaml": { ...base, gardenerScheduler: { deploymentConfiguration: below } },
      "a.yaml": { gardenerScheduler: { deploymentConfiguration: { fromFile: "over.yaml" } } },
      "below.yaml": { replicaCount: 7 },
      "over.yaml": { podLabels: { a: "b" } },
    };
    return (await readFiles(files, { overlays: ["a.yaml"] })).parts["control-plane"].programs.scheduler.deployment;
  };

  it("replaces a source", async () =>
    expect((await deploymentOf({ fromFile: "below.yaml" })).replicaCount).not.to.equal(7));

  it("merges with plain fields", async () =>
    expect(await deploymentOf({ replicaCount: 7 })).to.deep.include({ replicaCount: 7, podLabels: { a: "b" } }));
});

describe("the library", () => {
  const rendered = async (options: object) =>
    JSON.stringify(await newOperation({ imports: base, ...options }).render({ offline: true }));

  for (const only of [[], "", "contents", null]) {
    it(`refuses only: ${JSON.stringify(only)} in every call`, async () => {
      const operation = newOperation({ imports: { ...base, runtimeCluster: targetAt("runtime") }, only });
      for (const call of ["reconcile", "delete", "plan", "status", "render", "images"]) {
        const error = await operation[call]().catch((error: unknown) => error);
        expect(
          error.findings.map(({ path }) => path),
          call,
        ).to.deep.equal([["only"]]);
      }
    });
  }

  it("takes undefined for absent, and null for a removal, at any depth of an overlay", async () => {
    const defaultDomains = [{ ...base.internalDomain, domain: "shoots.example.test" }];
    const gardenerScheduler = { deploymentConfiguration: { podLabels: { "example.test/kept": "a" } } };
    const imports = { ...base, defaultDomains, gardenerScheduler, gardenContents: undefined, typo: undefined };
    const overlay = (value: unknown) => ({
      defaultDomains: value,
      gardenerScheduler: { deploymentConfiguration: { podLabels: { "example.test/kept": value } } },
    });
    expect(await rendered({ imports, overlays: [overlay(undefined), undefined] }))
      .to.include("shoots.example.test")
      .and.include("example.test/kept");
    expect(await rendered({ imports, overlays: [overlay(null)] })).not.to.match(
      /shoots\.example\.test|example\.test\/kept/,
    );
  });
});
