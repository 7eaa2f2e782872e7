import { expect } from "chai";
import { load } from "js-yaml";
import { authenticationFile } from "../../../../src/components/gardener/kube-apiserver/objects/access-control.ts";
import { merged } from "../../../bed/merged.ts";
import { minimal, read } from "../inputs.ts";

const base = { runtimeCluster: minimal.runtimeCluster, gardenerAPIServer: {} };
const readWith = (authentication) => read({ virtualGarden: { etcd: {}, kubeAPIServer: { authentication } } }, { base });
const PROBES = [{ path: "/livez" }, { path: "/readyz" }];
const URL = "https://login.example.com";

const smallest = { issuer: { url: URL, audiences: ["a"] }, claimMappings: { username: { claim: "sub", prefix: "" } } };
const whole = {
  issuer: { url: URL, discoveryURL: `${URL}/discovery`, audiences: ["a", "b"], audienceMatchPolicy: "MatchAny" },
  claimMappings: {
    username: { expression: "claims.sub" },
    groups: {},
    uid: { claim: "sub" },
    extra: [{ key: "example.com/tenant", valueExpression: "claims.tenant" }],
  },
  claimValidationRules: [
    { claim: "hd", requiredValue: "example.com" },
    { expression: "claims.exp - claims.nbf <= 86400", message: "too long" },
  ],
  userValidationRules: [{ expression: "!user.username.startsWith('system:')", message: "reserved" }],
};

async function fileFor(authentication) {
  const { settings, errors } = await readWith(authentication);
  expect(errors).to.deep.equal([]);
  return load(authenticationFile(settings.kubeApiServer.jwt, settings.kubeApiServer.given));
}

describe("the garden's authentication", () => {
  it("takes a whole AuthenticationConfiguration", async () => {
    const given = { apiVersion: "apiserver.config.k8s.io/v1", kind: "AuthenticationConfiguration", jwt: [whole] };
    expect((await fileFor(given)).jwt).to.deep.equal([whole]);
  });

  it("leaves out an egress selector, with which the kube-apiserver would not start", async () => {
    const jwt = [merged(whole, { issuer: { egressSelectorType: "cluster" } })];
    expect((await fileFor({ jwt })).jwt).to.deep.equal([whole]);
    expect((await readWith({ jwt })).warnings.join()).to.include("egressSelectorType: is ignored");
  });

  for (const [anonymous, conditions] of [
    [undefined, PROBES],
    [{ enabled: false }, PROBES],
    [{ enabled: true, conditions: [{ path: "/version" }, { path: "/livez" }] }, [...PROBES, { path: "/version" }]],
    [{ enabled: true }, undefined],
  ]) {
    it(`keeps the probes open with anonymous: ${JSON.stringify(anonymous)}`, async () => {
      const file = await fileFor({ anonymous });
      expect([file.anonymous.enabled, file.anonymous.conditions]).to.deep.equal([true, conditions]);
    });
  }

  const extra = (...keys) => ({ claimMappings: { extra: keys.map((key) => ({ key, valueExpression: "'a'" })) } });
  const rules = (...claimValidationRules) => ({ claimValidationRules });
  for (const [field, more] of [
    ["issuer.audienceMatchPolicy", { issuer: { audienceMatchPolicy: "MatchAll" } }],
    ["issuer.audiences[1]", { issuer: { audiences: ["a", "a"] } }],
    ["issuer.discoveryURL", { issuer: { discoveryURL: `${URL}/` } }],
    ["claimMappings.uid", { claimMappings: { uid: { claim: "a", expression: "b" } } }],
    ["claimMappings.extra[0].key", extra("tenant")],
    ["claimMappings.extra[0].key", extra("authentication.kubernetes.io/pod")],
    ["claimMappings.extra[1].key", extra("example.com/a", "example.com/a")],
    ["claimValidationRules[0]", rules({ message: "a" })],
    ["claimValidationRules[0].requiredvalue", rules({ claim: "a", requiredvalue: "b" })],
    ["claimValidationRules[0].message", rules({ claim: "a", message: "b" })],
    ["claimValidationRules[0].requiredValue", rules({ expression: "true", requiredValue: "b" })],
    ["claimValidationRules[1].claim", rules({ claim: "a" }, { claim: "a" })],
    ["userValidationRules[0].expression", { userValidationRules: [{ message: "a" }] }],
  ]) {
    it(`refuses ${JSON.stringify(more)}, as the kube-apiserver would`, async () => {
      const { errors } = await readWith({ jwt: [merged(smallest, more)] });
      const paths = errors.map((text) => text.split(": ")[0]);
      expect(paths).to.deep.equal([`virtualGarden.kubeAPIServer.authentication.jwt[0].${field}`]);
    });
  }

  it("refuses anonymous paths that are not enabled", async () => {
    const { errors } = await readWith({ anonymous: { conditions: PROBES } });
    expect(errors.join()).to.include("anonymous.enabled: must be true");
  });
});
