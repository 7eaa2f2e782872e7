import { expect } from "chai";
import { faultOfCredential } from "../../../src/imports/schema/unfilled.ts";
import { apiServer, apiServerPods, read } from "../gardener/inputs.ts";
import { lines, load, runtimeLine } from "./sample.ts";

describe("a credential", () => {
  const placeholders = ["${DNS_KEY}", "${KEY:-}", "$DNS_KEY", "$dns_key\n", "$(cat key)", "{{ .x }}", "<no value>"];
  for (const [fault, texts] of [
    ["is empty", [""]],
    ["is blank", [" ", "\n"]],
    ["holds a placeholder that was not expanded", [...placeholders, '{"key": "${KEY}"}', "password: {{.Values.a}}\n"]],
    [undefined, ["0", "$ecret", "pa$$WORD", "$2a$10$N9qo8uLO", "a${", '{"a":{"b":{}}}', "$DNS_KEY!"]],
  ]) {
    for (const text of texts) {
      it(`${JSON.stringify(text)} ${fault ?? "is taken as it is"}`, () =>
        expect(faultOfCredential(text)).to.equal(fault));
    }
  }
});

describe("a secret field of any component", () => {
  for (const [block, warning] of [
    ["password:", "sample.password: has no value"],
    ["password: ${PASSWORD}", "sample.password: holds a placeholder"],
    ["credentials:", "sample.credentials: has no value"],
    ["credentials: { KEY: }", "sample.credentials.KEY: has no value"],
    ['credentials: { KEY: "" }', "sample.credentials.KEY: is empty"],
    ["credentials: {}"],
    ["credentials: { KEY: 0 }"],
    ['ca: { key: "" }'],
    ["name: ${NOT_SECRET}"],
  ]) {
    it(`${warning ? "warns" : "is quiet"} with ${block}`, async () => {
      const { warnings } = await load(`${runtimeLine}sample:\n  ${block}\n`);
      expect(warnings).to.have.length(warning ? 1 : 0);
      if (warning) expect(lines(warnings)[0]).to.include(`imports.yaml:3: ${warning}`);
    });
  }
});

describe("a secret field of Gardener's", () => {
  const domain = (KEY) => ({ internalDomain: { domain: "a.test", provider: "a", credentials: { KEY: btoa(KEY) } } });
  const variable = (value) => apiServerPods({ env: [{ name: "A", value }] });
  for (const [title, more, warning] of [
    ["the base64 of a line feed", domain("\n"), "internalDomain.credentials.KEY: is blank"],
    ["the base64 of a placeholder", domain("${KEY}"), "internalDomain.credentials.KEY: holds a placeholder"],
    ["a monitoring password", { globalMonitoring: { username: "a", password: "$PASSWORD" } }, "password: holds"],
    ["a variable with a placeholder", variable("${A}"), "env[0].value: holds a placeholder"],
    ["an empty variable", variable("")],
    ["a variable that Kubernetes expands", variable("$(POD)")],
    ["an absent key", apiServer({ etcd: { clientKey: "" } })],
  ]) {
    it(`${warning ? "warns" : "is quiet"} with ${title}`, async () => {
      const { warnings, errors } = await read(more);
      expect(errors).to.deep.equal([]);
      expect(warnings).to.have.length(warning ? 1 : 0);
      expect(warnings.join()).to.include(warning ?? "");
    });
  }
});
