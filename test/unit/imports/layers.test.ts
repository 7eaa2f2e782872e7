import { expect } from "chai";
import fc from "fast-check";
import { fromValue, toValue } from "../../../src/imports/document/tree.ts";
import { mergeLayers } from "../../../src/imports/layers/merge.ts";
import { base } from "../landscape/input.ts";
import { readFiles } from "./sources.ts";

const withKey = (key) => ({ ...base, internalDomain: { ...base.internalDomain, stringCredentials: { key } } });
const keyOf = ({ parts }) => atob(parts["control-plane"].domains[0].data.key);
const note = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: { namespace: garden, name: ${name} }\n`;

describe("overlays", () => {
  it("merge maps, replace lists and remove by null, for any values", async () => {
    const helm = (below, over) => {
      if (over?.constructor !== Object) return over;
      const fields = Object.entries(over).map(([key, value]) => [
        key,
        helm(below?.constructor === Object ? below[key] : undefined, value),
      ]);
      const all = { ...(below?.constructor === Object && below), ...Object.fromEntries(fields) };
      return Object.fromEntries(Object.entries(all).filter(([key]) => over[key] !== null));
    };
    const { map } = fc.letrec((tie) => ({
      map: fc.dictionary(fc.constantFrom("a", "b", "c"), tie("value"), { noNullPrototype: true }),
      value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(1, "text", null, [1, 2], [3]), tie("map")),
    }));
    const property = fc.asyncProperty(fc.array(map, { minLength: 1, maxLength: 4 }), async (layers) => {
      const { tree } = await mergeLayers(layers.map(fromValue), {}, {});
      expect(toValue(tree)).to.deep.equal(layers.reduce(helm));
    });
    await fc.assert(property, { seed: 18, numRuns: 300 });
  });

  it("are named, with their line, for a fault in them", async () => {
    const files = {
      "imports.yaml": `${JSON.stringify({ ...base, identity: [] }, null, 1)}`,
      "a.yaml": "\ngardenerScheduler:\n  typo: 1\n",
      "b.yaml": "imagePullPolicy: Sometimes\n",
    };
    const { errors } = await readFiles(files, { overlays: ["a.yaml", "b.yaml"] });
    expect(
      errors.map((text) =>
        text
          .split(": ")
          .slice(0, 2)
          .join(" ")
          .replace(/(imports.yaml):\d+/, "$1"),
      ),
    ).to.have.members(["a.yaml:3 gardenerScheduler.typo", "b.yaml:1 imagePullPolicy", "imports.yaml identity"]);
  });

  it("may not be empty", async () =>
    expect(
      (await readFiles({ "imports.yaml": base, "a.yaml": "# to do\n" }, { overlays: ["a.yaml"] })).errors,
    ).to.deep.equal(["a.yaml: the overlay is empty; write {} if that is meant"]));

  it("merge into a source, and spare one that they replace", async () => {
    const files = {
      "imports.yaml": { ...base, internalDomain: { fromFile: "domain.yaml" } },
      "domain.yaml": withKey({ fromEnv: "UNSET" }).internalDomain,
      "a.yaml": { internalDomain: { stringCredentials: { key: "own" } } },
    };
    expect(keyOf(await readFiles(files, { overlays: ["a.yaml"] }))).to.equal("own");
  });
});

describe("fromFile and fromEnv", () => {
  for (const [title, content, expected] of [
    ["a line without its break", "s3cret\n", "s3cret"],
    ["a line without the blanks after it", "s3 cret \r  \n", "s3 cret"],
    ["a line from Windows", "\uFEFFs3cret\r\n", "s3cret"],
    ["a line from PowerShell", Buffer.from("\uFEFFs3cret\r\n", "utf16le"), "s3cret"],
    ["text that looks like YAML as text", "a: [b # c", "a: [b # c"],
    ["digits as text", "0012", "0012"],
    ["several lines whole", "one\r\ntwo\r\n", "one\ntwo\n"],
  ]) {
    it(`give ${title}`, async () =>
      expect(keyOf(await readFiles({ "imports.yaml": withKey({ fromFile: "key" }), key: content }))).to.equal(
        expected,
      ));
  }

  it("carry binary data byte for byte as base64", async () => {
    const bytes = Buffer.from([0, 0xff, 0xfe, 0x0d, 0x0a, 0x80, 0x20]);
    const secret = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "keystore", namespace: "garden" },
      data: { keystore: { fromFile: "keystore.b64" } },
    };
    const { parts } = await readFiles({
      "imports.yaml": { ...base, gardenContents: { objects: [secret] } },
      "keystore.b64": `${bytes.toString("base64")}\n`,
    });
    expect(Buffer.from(parts.contents.contents[0].object.data.keystore, "base64")).to.deep.equal(bytes);
  });

  it("parse YAML where the schema wants no text, from beside the file that names them", async () => {
    const files = {
      "imports.yaml": { ...base, gardenerScheduler: { fromFile: "parts/scheduler.yaml" } },
      "parts/scheduler.yaml": "deploymentConfiguration: { fromFile: pods.yaml }",
      "parts/pods.yaml": "replicaCount: { fromEnv: COUNT }",
    };
    const { parts } = await readFiles(files, { variables: { COUNT: "4" } });
    expect(parts["control-plane"].programs.scheduler.deployment.replicaCount).to.equal(4);
  });

  it("give a list one item for each document, and keep a certificate whole where there is no schema", async () => {
    const deployment = {
      apiVersion: "core.gardener.cloud/v1",
      kind: "ControllerDeployment",
      metadata: { name: "c" },
      helm: { values: { ca: { fromFile: "ca.pem" } } },
    };
    const files = {
      "imports.yaml": { ...base, gardenContents: { objects: [{ fromFile: "notes.yaml" }, deployment] } },
      "notes.yaml": `---\n${note("a")}---\n${note("b")}`,
      "ca.pem": "-----BEGIN\nline\n-----END\n",
    };
    const objects = (await readFiles(files)).parts.contents.contents.map(({ object }) => object);
    expect(objects.map(({ metadata }) => metadata.name)).to.deep.equal(["a", "b", "c"]);
    expect(objects[2].helm.values.ca).to.equal(files["ca.pem"]);
  });

  for (const [expected, source, files, rights] of [
    ["key cannot be read: there is no such file", { fromFile: "key" }],
    ["key is empty", { fromFile: "key" }, { key: "\n" }],
    ["give binary data as base64", { fromFile: "key" }, { key: Buffer.from([0x30, 0, 0x41, 0x42]) }],
    ["key holds NUL bytes", { fromFile: "key" }, { key: Buffer.from("s3cret", "utf16le") }],
    ["the variable KEY is not set", { fromEnv: "KEY" }],
    ["the variable KEY is empty", { fromEnv: "KEY" }, {}, { variables: { KEY: "" } }],
    ["fromEnv must be a name, such as DNS_KEY, with no $", { fromEnv: "$KEY" }],
    ["must be the only key in its map", { fromEnv: "KEY", optional: true }],
    ["fromFile cannot be used here", { fromFile: "key" }, { key: "a" }, { variables: undefined }],
  ]) {
    it(`are refused with "${expected}"`, async () => {
      const { errors } = await readFiles({ "imports.yaml": withKey(source), ...files }, rights);
      expect(errors).to.have.length(1);
      expect(errors[0])
        .to.match(/^imports\.yaml:1: internalDomain\.stringCredentials\.key: /)
        .and.include(expected);
    });
  }

  it("name the file and line of a fault within them, and a file that includes itself", async () => {
    const imports = { ...base, gardenContents: { objects: [{ fromFile: "notes.yaml" }] } };
    expect(
      (
        await readFiles({
          "imports.yaml": imports,
          "notes.yaml": `${note("a")}---\n${note("b").replace("garden", "Garden")}`,
        })
      ).errors[0],
    ).to.match(/^notes\.yaml:7: gardenContents\.objects\[1\]\.metadata\.namespace/);
    expect((await readFiles({ "imports.yaml": imports, "notes.yaml": "fromFile: notes.yaml" })).errors[0]).to.include(
      "notes.yaml includes itself",
    );
  });
});
