import { expect } from "chai";
import fc from "fast-check";
import { InputError } from "../../../src/imports/findings.ts";
import { toYaml } from "../../../src/imports/document/yaml.ts";
import { mutatedText, mutatedValue } from "./mutations.ts";
import { descriptor, file, kubeconfig, lines, load, token } from "./sample.ts";

const password = "pa55-Kd7wQn2xVb4e";
const config = kubeconfig({
  token,
  exec: { apiVersion: "client.authentication.k8s.io/v1", command: "login", env: [{ name: "A", value: "b" }] },
});
const importsWith = (text) => ({
  runtimeCluster: { metadata: { name: "runtime" }, spec: { config: { kubeconfig: text } } },
  sample: {
    password,
    credentials: { KEY: password },
    ca: { crt: "one\ntwo\n", key: `${password}\n` },
    domains: [{ domain: "a.example", zone: "z" }],
    deployment: { replicaCount: 2, podLabels: { a: "b" } },
  },
});
const imports = importsWith(toYaml(config));

/** Passes if the input is accepted, or refused in words, and no secret is printed either way. */
async function expectOrderly(content, source) {
  const outcome = await load(content, source).catch((error) => error);
  if (outcome instanceof Error && !(outcome instanceof InputError)) throw outcome;
  if (outcome instanceof InputError) expect(outcome.findings).not.to.have.length(0);
  const printed = lines(outcome.findings ?? outcome.warnings).join("\n");
  expect(printed).not.to.match(/undefined|\[object Object\]/);
  for (const secret of [token, password]) expect(printed).not.to.include(secret.slice(5));
}

const holds = (arbitrary, check) =>
  fc.assert(fc.asyncProperty(arbitrary, check), { seed: 4, numRuns: Number(process.env.PROPERTY_RUNS ?? 200) });
const damaged = (value) =>
  fc.oneof(mutatedText(toYaml(value)), mutatedText(JSON.stringify(value, null, 1)), mutatedValue(value).map(toYaml));

describe("damaged input gives neither a crash nor a secret", () => {
  it("in the imports", () => holds(damaged(imports), (text) => expectOrderly(text)));

  it("in the imports, with unknown fields allowed", () =>
    holds(damaged(imports), (text) => expectOrderly(text, { unknownFields: true })));

  it("in a kubeconfig", () => holds(damaged(config), (text) => expectOrderly(importsWith(text))));

  it("in the descriptor", () =>
    holds(damaged({ components: [descriptor] }), (text) =>
      expectOrderly(imports, { descriptorPath: file("damaged.yaml", text) }),
    ));

  it("in TARGET_PATH", () => {
    const target = { metadata: { name: "runtime" }, spec: { secretRef: { name: "access" } } };
    return holds(damaged({ target, content: JSON.stringify({ kubeconfig: config }) }), (text) =>
      expectOrderly({ ...imports, runtimeCluster: target }, { targetPath: file("target.json", text) }),
    );
  });

  it("in arbitrary bytes", () => holds(fc.uint8Array({ maxLength: 64 }), (bytes) => expectOrderly(Buffer.from(bytes))));
});
