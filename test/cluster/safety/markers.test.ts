import { generateKeyPairSync, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
import { loadSchema } from "../../../schemas/index.js";
import { components } from "../../../src/landscape/components.ts";
import { createCa, issue } from "../../bed/certificates.ts";
import { internalDomain } from "../../bed/gardener/landscape.ts";
import { contents, parts, seedEntry, startGardenlet } from "../../bed/gardenlet/index.ts";
import { unpack } from "../../bed/incident.ts";
import { garden, groundwork, reset, runtime, temporaryFolder } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";

class Planted {
  constructor(text) {
    this.text = text;
  }
}

const secret = (text = `planted-${randomBytes(9).toString("hex")}`) => new Planted(text);
const WAYS = ["inline", "overlay", "fromFile", "fromEnv"];

/** The arguments and the input that give `secrets` in that way, over `base`, and each text that must not show. */
function given(way, base, secrets) {
  const folder = temporaryFolder();
  const env = {};
  const texts = [];
  const saved = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const written = JSON.stringify(secrets, (_, value) => {
    if (!(value instanceof Planted)) return value;
    const name = `PLANTED_${texts.push(value.text)}`;
    if (way === "fromFile") return { fromFile: saved(name, value.text) };
    if (way !== "fromEnv") return value.text;
    env[name] = value.text;
    return { fromEnv: name };
  });
  if (way === "overlay") return { args: [`--overlay=${saved("overlay.json", written)}`], imports: base, env, texts };
  return { args: [], imports: merged(base, JSON.parse(written)), env, texts };
}

/** Of a PEM text, one line of its key stands for it. */
function expectNone(texts, output) {
  const forms = texts.flatMap((text) => [text.split("\n")[2] ?? text, btoa(text).replace(/=+$/, "").slice(-40)]);
  const found = forms.filter((form) => output.includes(form));
  expect(
    found.map((form) => output.slice(Math.max(0, output.indexOf(form) - 150), output.indexOf(form) + 20)),
  ).to.deep.equal([]);
}

/** For each field that a schema marks as secret, imports that hold only that one. */
function secretFields(schema, above = []) {
  if (typeof schema !== "object" || above.includes(schema)) return [];
  if (schema.writeOnly) return [schema.type === "object" ? { key: secret() } : secret()];
  const below = (inner) => secretFields(inner, [...above, schema]);
  return [
    ...[schema.allOf, schema.anyOf, schema.oneOf].flatMap((branches = []) => branches.flatMap(below)),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => below(inner).map((one) => ({ [name]: one }))),
    ...below(schema.items).map((one) => [one]),
  ];
}

describe("a marker in each secret field of the schemas shows in no message or rendering", () => {
  const example = (path) => load(readFileSync(`examples/${path}.yaml`, "utf8"));

  for (const { name } of components) {
    it(`of ${name}`, async () => {
      const fields = secretFields((await loadSchema(name, "imports")).schema);
      const base = example(`${name}/${name === "gardener" ? "full" : "imports"}`);
      const descriptor = example(`${name.startsWith("garden") ? "gardener" : name}/component-descriptor`);
      const together = WAYS.map((way) => [way, merged(...fields)]);
      expect(fields).not.to.be.empty;
      for (const [way, secrets] of [...together, ...fields.map((one, n) => [WAYS[n % WAYS.length], one])]) {
        const { args, texts, ...input } = given(way, base, secrets);
        const run = await groundwork(["render", "--offline", "--log-level=debug", ...args], { ...input, descriptor });
        expect(run.code, run.stderr).to.be.oneOf([0, 2]);
        expectNone(texts, run.stdout + run.stderr);
      }
    });
  }
});

describe("markers in a running landscape show in no output, Event, history or bundle", () => {
  const { imports: base, descriptor } = parts.landscape.input();
  const variable = () => ({ deploymentConfiguration: { env: [{ name: "SETTING", value: secret() }] } });
  const encoded = () => ({ key: secret(btoa(secret().text)) });
  let gardenlet, lasting, authority, receivers;
  let round = 0;

  before(async () => {
    await reset();
    gardenlet = startGardenlet(runtime, garden);
    authority = await createCa("planted");
    const client = await issue(authority, { name: "alerts" });
    const ca = { crt: authority.crt, key: secret(authority.key) };
    const signing = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
    const keys = [{ name: "planted", secret: secret(randomBytes(32).toString("base64")) }];
    const resources = [{ resources: ["controllerdeployments.core.gardener.cloud"], providers: [{ aescbc: { keys } }] }];
    lasting = {
      virtualGarden: { credentials: { scheduler: { kubeconfig: secret(garden.kubeconfig) } } },
      gardenerAPIServer: {
        componentConfiguration: {
          ca,
          encryption: { resources },
          workloadIdentity: { signingKey: secret(signing.export({ type: "pkcs8", format: "pem" })) },
        },
      },
      gardenerAdmissionController: { componentConfiguration: { ca } },
    };
    const email = {
      toEmailAddress: "to@example.test",
      fromEmailAddress: "from@example.test",
      smarthost: "smtp.example.test:587",
    };
    receivers = [
      {
        authType: "certificate",
        url: "a.example.test",
        caCert: ca.crt,
        tlsCert: client.crt,
        tlsKey: secret(client.key),
      },
      { authType: "basic", url: "a.example.test", username: "sender", password: secret() },
      { authType: "smtp", ...email, authUsername: "sender", authIdentity: "sender", authPassword: secret() },
    ];
  });
  after(() => gardenlet.stop());

  /** New values each time, so that there is a change to show. */
  const changing = () => ({
    internalDomain: { stringCredentials: { token: secret() }, credentials: encoded() },
    defaultDomains: [
      {
        provider: "test",
        domain: "shoots.example.test",
        stringCredentials: { token: secret() },
        credentials: encoded(),
      },
    ],
    alerting: [receivers[round++ % receivers.length]],
    globalMonitoring: { username: "admin", password: secret() },
    openVPNDiffieHellmanKey: secret(),
    gardenerAPIServer: variable(),
    gardenerControllerManager: variable(),
    gardenerScheduler: variable(),
    gardenerAdmissionController: variable(),
    gardenContents: {
      objects: [
        ...contents,
        {
          apiVersion: "v1",
          kind: "Secret",
          metadata: { namespace: "garden-dev", name: "cloud" },
          stringData: { key: secret() },
        },
      ],
    },
    seeds: [
      seedEntry(
        "first",
        { dns: { provider: { credentialsRef: { name: "seed-dns" } } } },
        { ...variable(), seedDNSStringCredentials: { token: secret() }, seedDNSCredentials: encoded() },
      ),
    ],
  });

  const planted = [runtime.token, garden.token];

  async function expectHidden({ args, texts, ...input }) {
    planted.push(...texts);
    const seen = [];
    for (const [command, code] of [
      ["plan", 3],
      ["plan --output=json", 3],
      ["status --output=json", 3],
      ["reconcile --output=json", 0],
      ["render", 0],
      ["history --all", 0],
      ["diagnose --bundle=bundle.tar.gz"],
    ]) {
      const run = await groundwork([...command.split(" "), "--log-level=debug", ...args], { ...input, descriptor });
      expect(run.code, run.stderr.replace(/.* debug .*\n/g, "")).to.be.oneOf(code === undefined ? [0, 3] : [code]);
      seen.push(
        run.stdout,
        run.stderr,
        ...(code === undefined ? Object.values(unpack(join(run.folder, "bundle.tar.gz"))) : []),
      );
    }
    const stored = await Promise.all(
      [runtime, garden].flatMap((cluster) => [cluster.list("Event"), cluster.list("Lease")]),
    );
    expect(JSON.stringify(stored)).to.include("groundwork/history").and.include('"Reconciled"');
    expectNone(planted, [...seen, JSON.stringify(stored)].join("\n"));
  }

  for (const way of WAYS) it(`given ${way}`, () => expectHidden(given(way, base, merged(lasting, changing()))));

  it("given by secretRef", async () => {
    const token = secret().text;
    await runtime.putSecret("vault/dns", { token });
    await runtime.putSecret("vault/ca", { "ca.crt": authority.crt, "ca.key": authority.key });
    const input = given("inline", base, merged(lasting, changing()));
    const { provider, domain } = internalDomain;
    input.imports.internalDomain = { provider, domain, secretRef: { namespace: "vault", name: "dns" } };
    input.imports.gardenerAPIServer.componentConfiguration.ca = { secretRef: { namespace: "vault", name: "ca" } };
    planted.push(token);
    await expectHidden(input);
  });
});
