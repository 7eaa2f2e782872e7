import { expect } from "chai";
import { checkChartReferences } from "../../../src/components/garden-contents/observe/chart-references.ts";
import { checkIssuer } from "../../../src/components/garden-contents/observe/workload-identity.ts";
import { merged } from "../../bed/merged.ts";
import { contextWith } from "./garden.ts";

const listing = (...objects) => objects.map((object, index) => ({ object, path: ["objects", index] }));

describe("what an extension's chart refers to", () => {
  const deployment = { apiVersion: "core.gardener.cloud/v1", kind: "ControllerDeployment", metadata: { name: "a" } };
  const templated = {
    ...deployment,
    helm: { values: { user: "{{ .resources.login.data.user }}" } },
    resources: [{ name: "login", resourceRef: { apiVersion: "v1", kind: "Secret", name: "b" } }],
  };
  const pulling = (field) => ({ ...deployment, helm: { ociRepository: { [field]: { name: "b" } } } });
  const bare = { apiVersion: "v1", kind: "Secret", metadata: { namespace: "garden", name: "b" } };
  const labelled = merged(bare, { metadata: { labels: { "gardener.cloud/role": "resource-reference" } } });
  const holding = (secret, key) => ({ ...secret, data: { [key]: "YQ==" } });

  for (const [title, listed, live, fault] of [
    ["may be listed", [templated, holding(labelled, "user")], []],
    ["may exist already", [templated], [holding(labelled, "user")]],
    ["may get its key from someone else", [templated, labelled], [holding(bare, "user")]],
    ["must exist", [templated], [], "is not in the garden; add it to the objects"],
    [
      "needs its role",
      [templated, holding(bare, "user")],
      [],
      "lacks the label gardener.cloud/role: resource-reference",
    ],
    ["needs the key", [templated, holding(labelled, "name")], [], "lacks the key user"],
    ["needs no role as a pull secret", [pulling("pullSecretRef"), holding(bare, ".dockerconfigjson")], []],
    ["must exist as a pull secret", [pulling("pullSecretRef")], [], "is not in the garden; add it to the objects"],
    [
      "needs the key of a CA bundle",
      [pulling("caBundleSecretRef"), holding(bare, "ca.crt")],
      [],
      "lacks the key bundle.crt",
    ],
  ]) {
    it(title, async () => {
      const context = contextWith(live);
      await checkChartReferences({ contents: listing(...listed) }, context);
      const expected = fault ? [`objects[0]: the chart of a needs Secret/garden/b, which ${fault}`] : [];
      expect(context.reported("errors")).to.deep.equal(expected);
    });
  }
});

describe("contents that need a workload-identity issuer", () => {
  const typed = { apiVersion: "security.gardener.cloud/v1alpha1", metadata: { namespace: "garden", name: "a" } };
  const contents = listing(
    { ...typed, kind: "WorkloadIdentity" },
    { ...typed, kind: "CredentialsBinding", credentialsRef: { kind: "Secret" } },
    { ...typed, kind: "CredentialsBinding", credentialsRef: { kind: "WorkloadIdentity" } },
  );
  const metadata = { namespace: "gardener-system-public", name: "gardener-info" };
  const announcing = (gardenerAPIServer) => [
    { apiVersion: "v1", kind: "ConfigMap", metadata, data: { gardenerAPIServer } },
  ];
  const withIssuer = announcing("workloadIdentityIssuerURL: https://issuer.test");
  const without = announcing("version: v1.149.3");

  for (const [title, live, hasIssuer, forecast, isRefused] of [
    ["the garden has none", without, undefined, false, true],
    ["the garden does not say", [], undefined, false, false],
    ["only the adopted garden names one", withIssuer, false, true, false],
    ["the control plane is about to get one", without, true, true, false],
    ["the control plane has one in its imports, but is left out of the run", without, true, false, true],
    ["a new garden would have none", [], false, true, true],
  ]) {
    it(`are ${isRefused ? "refused" : "accepted"} if ${title}`, async () => {
      const context = contextWith(live, { forecast });
      await checkIssuer({ contents, landscape: { hasIssuer } }, context);
      expect(context.findings.errors.map(({ path }) => path[1])).to.deep.equal(isRefused ? [0, 2] : []);
    });
  }
});
