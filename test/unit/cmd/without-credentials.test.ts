import { expect } from "chai";
import { maskDifference, withoutCredentials } from "../../../cmd/init/without-credentials.ts";
import { formatPath } from "../../../src/imports/findings.ts";

describe("imports from a cluster", () => {
  const omittedOf = (imports: object) => withoutCredentials(imports).omitted.map(({ path }) => formatPath(path));

  it("keep annotations that are plain words and numbers", () => {
    const podAnnotations = {
      scrape: "true",
      port: "8443",
      path: "/metrics",
      team: "Garden team 2",
      "use-token": "false",
    };
    expect(withoutCredentials({ podAnnotations })).to.deep.equal({ imports: { podAnnotations }, omitted: [] });
  });

  it("leave out and name any other annotation", () => {
    const podAnnotations = {
      password: "swordfish",
      note: "the password is swordfish",
      db: "hunter2",
      checks: '[{"user":"a","login":"b"}]',
      url: "https://a:b@example.test",
      number: "12345678",
    };
    const { imports, omitted } = withoutCredentials({ podAnnotations });
    expect(JSON.stringify(imports)).to.equal('{"podAnnotations":{}}');
    expect(omitted.map(({ path }) => path[1])).to.deep.equal(Object.keys(podAnnotations));
  });

  it("leave out credentials in other fields, but not references to them", () =>
    expect(
      omittedOf({
        podLabels: { "db-password": "swordfish", team: "a" },
        plugins: [{ configuration: { apiKey: "a", url: "https://a:b@example.test", options: ["token=a", "b"] } }],
        volumes: [{ secret: { secretName: "a", items: [{ key: "token", path: "token" }] } }],
        env: [{ name: "TOKEN", value: { fromFile: "secrets/apiserver-TOKEN" } }],
      }),
    ).to.deep.equal([
      "podLabels.db-password",
      "plugins[0].configuration.apiKey",
      "plugins[0].configuration.url",
      "plugins[0].configuration.options[0]",
    ]));
});

describe("a setting that cannot be carried over", () => {
  for (const [setting, before, after, shown] of [
    ["--workers", "4", undefined, "4"],
    ["--wait", "1m30s", undefined, "1m30s"],
    ["--login", "swordfish", undefined, "***"],
    ["--pin", "1234", undefined, "***"],
    ["--etcd-servers", "https://a:b@one,https://a:b@two", "https://one", "https://***@one,https://***@two"],
    ["spec.template.spec.containers[a].command", ["/a", "swordfish"], ["/b"], ["***", "***"]],
    ["fork.password", "swordfish", undefined, "***"],
    ["spec.template.spec.dnsConfig.searches", ["example.test"], undefined, ["example.test"]],
  ]) {
    it(`shows ${setting} as ${shown}`, () =>
      expect(maskDifference({ object: "a", setting, before, after }).before).to.deep.equal(shown));
  }
});
