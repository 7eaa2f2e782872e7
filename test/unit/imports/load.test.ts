import { expect } from "chai";
import { file, folder, inlineTarget, kubeconfig, lines, load, refusal, runtimeLine, sample, token } from "./sample.ts";

const withBlock = (block) => `${runtimeLine}sample:\n${block.replace(/^/gm, "  ")}\n`;
const blockOf = async (block, source) => (await load(withBlock(block), source)).settings.block;

describe("loading imports", () => {
  it("fills in defaults and gives access, version and image", async () => {
    const loaded = await load(withBlock("name: a"));
    expect(loaded.settings.block).to.deep.equal({
      name: "a",
      mode: "Auto",
      timeout: "30s",
      deployment: { replicaCount: 1 },
    });
    expect(loaded.settings).to.deep.include({
      version: "v1.2.3",
      image: { repository: "registry.example/app", tag: "v1.2.3" },
    });
    expect(loaded.clusters.runtime).to.deep.equal({
      cluster: { server: "https://api.cluster.invalid" },
      user: { token },
    });
    expect(loaded.warnings).to.deep.equal([]);
    expect(loaded.locate(["sample", "name"]).line).to.equal(3);
  });

  it("reports the faults of schema, component, Target and descriptor at once, each with its line", async () => {
    const imports =
      "runtimeCluster:\n  spec: {}\nsample:\n  name: reserved\n  deployment:\n    replicaCount: -1\n  enabled: [1]\n";
    expect(await refusal(imports, { descriptorPath: file("none.yaml", "component: {name: x}") })).to.deep.equal([
      "imports.yaml:2: runtimeCluster.spec.config.kubeconfig: is required, and holds the kubeconfig's content",
      "imports.yaml:4: sample.name: is reserved",
      "imports.yaml:6: sample.deployment.replicaCount: must be at least 0",
      "imports.yaml:7: sample.enabled: must be true or false, not a list",
      "none.yaml: the component descriptor has no image resource named app",
    ]);
  });

  for (const [block, message] of [
    ["deployment: {replicas: 2}", "sample.deployment.replicas: is not a known field; did you mean replicaCount?"],
    ["replicaCount: 2", "sample.replicaCount: is not a known field; did you mean deployment.replicaCount?"],
    ["config: {server: {Port: 1}}", "sample.config.server.Port: is not a known field; did you mean port?"],
    ["constructor: 1", "sample.constructor: is not a known field"],
    ["deployment: {replicaCount:2}", 'sample.deployment["replicaCount…"]: has no value; put a space after the colon'],
    ["credentials: {__proto__: x}", "sample.credentials.__proto__: cannot be used as a name"],
    ["mode: auto", "sample.mode: must be one of Auto, Off; did you mean Auto?"],
    ['deployment: {replicaCount: "2"}', "sample.deployment.replicaCount: must be a whole number; remove the quotes"],
    ["deployment: {replicaCount: 1.5}", "sample.deployment.replicaCount: must be a whole number"],
    ["deployment: {replicaCount: .inf}", /replicaCount: must be a number between/],
    ["deployment: {podLabels: {-a: b}}", /podLabels.-a: the key must be a name of at most 63/],
    ["deployment: {resources: {limits: {memory: 1GB}}}", /memory: must be a quantity/],
    ["timeout: 5d", /timeout: must be a duration/],
    ["timeout: 30", /timeout: must be a duration/],
    ["timeout: 9999999h", "sample.timeout: must be shorter than 292 years"],
    ["domains: [{zone: a}]", "sample.domains[0].domain: is required"],
    ["domains: [{domian: a}]", "sample.domains[0].domian: is not a known field; did you mean domain?"],
    ["domains: {domain: a}", "sample.domains: must be a list, not a map"],
    ["ca: {crt: [a], key: b}", "sample.ca.crt: must be text, not a list"],
  ]) {
    it(`refuses ${block}, and says so once`, async () => {
      const found = await refusal(withBlock(block));
      expect(found).to.have.length(1);
      if (typeof message === "string") expect(found[0]).to.equal(`imports.yaml:3: ${message}`);
      else expect(found[0]).to.match(message);
    });
  }

  for (const text of ["1.10", "0123", "1e3", "12345678901234567890123", "no", "true", "2024-01-02", "0x1F", "1_000"]) {
    it(`keeps ${text} as written where text is wanted`, async () => {
      expect(await blockOf(`name: ${text}\ncredentials: {A: ${text}}`)).to.deep.include({
        name: text,
        credentials: { A: text },
      });
    });
  }

  it("reads Off as a choice, and leaves a number where one is allowed", async () => {
    expect(await blockOf("mode: Off\nport: 443\nenabled: on")).to.include({ mode: "Off", port: 443, enabled: true });
  });

  it("takes null as absent", async () => {
    const block = await blockOf(
      "name:\nmode: null\ndeployment: ~\ndomains: [null, {domain: a}]\ncredentials: {A: null}",
    );
    const defaults = { mode: "Auto", timeout: "30s", deployment: { replicaCount: 1 } };
    expect(block).to.deep.equal({ ...defaults, domains: [{ domain: "a" }], credentials: {} });
  });

  it("drops unknown fields when they are allowed, but passes on those of a program's own config", async () => {
    const loaded = await load(withBlock("surplus: 1\nconfig: {server: {novel: {a: 1}}}"), { unknownFields: true });
    expect(loaded.settings.block).not.to.have.property("surplus");
    expect(loaded.settings.block.config).to.deep.equal({ server: { novel: { a: 1 } } });
    expect(lines(loaded.warnings)).to.deep.equal([
      "imports.yaml:3: sample.surplus: is not a known field and is ignored",
      "imports.yaml:4: sample.config.server.novel: is not a known field and is passed on unchecked; the fields here are port",
    ]);
  });

  it("removes a dropped field and keeps a discouraged one, with a warning for each", async () => {
    const loaded = await load(withBlock("oldKnob: {any: thing}\nrisky: true"));
    expect(loaded.settings.block).to.include({ risky: true }).and.not.to.have.property("oldKnob");
    expect(lines(loaded.warnings)).to.deep.equal([
      "imports.yaml:3: sample.oldKnob: is ignored. The program has dropped it.",
      "imports.yaml:4: sample.risky: is risky",
    ]);
  });

  it("accepts old spellings with a warning, but not beside the current one", async () => {
    const loaded = await load(`${runtimeLine}Sample:\n  domains:\n  - {domain: a, Zone: z}\n`);
    expect(loaded.settings.block.domains).to.deep.equal([{ domain: "a", zone: "z" }]);
    expect(lines(loaded.warnings)).to.deep.equal([
      "imports.yaml:2: Sample: is an old spelling; write sample",
      "imports.yaml:4: sample.domains[0].Zone: is an old spelling; write zone",
    ]);
    expect(await refusal(`${runtimeLine}Sample: {}\nsample: {}\n`)).to.deep.equal([
      "imports.yaml:2: Sample: is an old spelling of sample, which is set too; remove one",
    ]);
  });

  it("lets top-level x- keys hold anchors, and points into them for a fault", async () => {
    const imports = (count) =>
      `x-shared: &shared\n  replicaCount: ${count}\n${runtimeLine}sample:\n  deployment:\n    <<: *shared\n`;
    expect((await load(imports(3))).settings.block.deployment).to.deep.equal({ replicaCount: 3 });
    expect(await refusal(imports(-3))).to.deep.equal([
      "imports.yaml:2: sample.deployment.replicaCount: must be at least 0",
    ]);
  });

  it("takes an exported pair back as it is", async () => {
    expect((await blockOf('ca: {crt: a, key: "", rotated: false}')).ca).to.include({ crt: "a" });
  });

  it("collects secret fields and the credentials of both clusters", async () => {
    const hosted = `hostedCluster: ${JSON.stringify(inlineTarget(kubeconfig({ username: "u", password: "basic" })))}\n`;
    const loaded = await load(hosted + withBlock("name: plain\npassword: 0123\ncredentials: {A: one}"));
    expect(loaded.secrets).to.have.members(["0123", "one", token, "basic"]);
    expect(loaded.clusters).to.have.keys("runtime", "hosted");
  });

  it("takes a value and clusters in place of files and Targets, and leaves the value as it was", async () => {
    const runtime = { cluster: { server: "https://given.invalid" }, user: {} };
    const value = { sample: { name: undefined } };
    const loaded = await load("", { imports: { value }, clusters: { runtime } });
    expect(loaded.clusters.runtime).to.equal(runtime);
    expect(value).to.deep.equal({ sample: { name: undefined } });
    value.sample.name = value;
    expect(await refusal("", { imports: { value } })).to.deep.equal([
      "the imports object is circular, or nested more than 100 levels deep",
    ]);
  });

  for (const [content, message] of [
    ["", /the imports are empty/],
    ["# nothing\n---\n", /the imports are empty/],
    ["- a", /the imports are not a map/],
    [runtimeLine, /need one component's block: sample, other/],
    ["sample:\n", /:1: sample: is empty/],
    ["sampel: {}\n", /:1: sampel: is not a known field; did you mean sample\?/],
    ["sample: {}\nother: {}\n", /:2: other: cannot be given together with sample/],
    ["sample: {}\n", /^imports.yaml:1: runtimeCluster: is required$/],
  ]) {
    it(`explains imports that are only ${JSON.stringify(content.slice(0, 24))}`, async () => {
      const found = await refusal(content, { formats: [sample, { ...sample, block: "other", spellings: [] }] });
      expect(found.join("\n")).to.match(message);
    });
  }

  it("names both files when neither can be read", async () => {
    expect(await refusal("", { imports: { path: `${folder}/absent` }, descriptorPath: `${folder}/` })).to.deep.equal([
      "absent: the imports file cannot be read: there is no such file",
      ": the component descriptor cannot be read: it is a folder",
    ]);
  });

  it("does not hide a component's crash on valid imports", async () => {
    const broken = { ...sample, configure: () => JSON.parse("{") };
    expect(await load(withBlock("name: a"), { formats: [broken] }).catch((error) => error)).to.be.instanceOf(
      SyntaxError,
    );
  });
});
