import { expect } from "chai";
import fc from "fast-check";
import { formatOverrides } from "../../../src/components/hosted-cluster-config-operator/objects/containers.ts";
import { reconcileDeployment } from "../../../src/components/hosted-cluster-config-operator/objects/deployment.ts";
import {
  reconcileRole,
  reconcileRoleBinding,
  reconcileServiceAccount,
} from "../../../src/components/hosted-cluster-config-operator/objects/rbac.ts";
import {
  chooseResources,
  formatResources,
  readResources,
} from "../../../src/components/hosted-cluster-config-operator/objects/resources.ts";
import { NAME, NAMESPACE, controlPlane, mounted, paramsWith } from "./fixtures.ts";

const podWith = async (fields, live) => reconcileDeployment(await paramsWith(fields, live), mounted).spec.template;
const variables = ({ spec }) => Object.fromEntries(spec.containers[0].env.map(({ name, value }) => [name, value]));

describe("the RBAC of the hosted-cluster-config-operator", () => {
  it("reconcileServiceAccount adds the pull secret once, and keeps those of the platform", async () => {
    const params = await paramsWith();
    const first = reconcileServiceAccount(params, { imagePullSecrets: [{ name: "dockercfg" }] });
    expect(first.imagePullSecrets).to.deep.equal([{ name: "dockercfg" }, { name: "pull-secret" }]);
    expect(reconcileServiceAccount(params, first)).to.deep.equal(first);
  });

  it("reconcileRole grants more on KubeVirt alone", async () => {
    const rulesOn = async (type) => reconcileRole(await paramsWith({ platform: { type } })).rules;
    const common = await rulesOn("None");
    for (const type of ["AWS", "Azure", "GCP", "IBMCloud", "PowerVS", "OpenStack", "Agent"]) {
      expect(await rulesOn(type), type).to.deep.equal(common);
    }
    const kubevirt = await rulesOn("KubeVirt");
    expect(kubevirt)
      .to.deep.include.members(common)
      .and.have.length(common.length + 6);
  });

  it("reconcileRoleBinding names the account's namespace", async () => {
    const { roleRef, subjects } = reconcileRoleBinding(await paramsWith());
    expect(roleRef).to.include({ kind: "Role", name: NAME });
    expect(subjects).to.deep.equal([{ kind: "ServiceAccount", name: NAME, namespace: NAMESPACE }]);
  });
});

describe("reconcileDeployment", () => {
  it("confines both containers on GCP only", async () => {
    const confined = async (type) => {
      const { spec } = await podWith({ platform: { type } });
      return [...spec.initContainers, ...spec.containers].map((each) => each.securityContext?.capabilities?.drop);
    };
    expect(await confined("GCP")).to.deep.equal([["ALL"], ["ALL"]]);
    expect(await confined("AWS")).to.deep.equal([undefined, undefined]);
  });

  it("leaves the user to the platform without the default security context", async () => {
    expect((await podWith({ defaultSecurityContext: false })).spec).not.to.have.property("securityContext");
  });

  it("sets NO_PROXY only beside a proxy, with the API server in it", async () => {
    expect(variables(await podWith({ proxy: { noProxy: "a" } }))).not.to.have.property("NO_PROXY");
    const proxy = { httpsProxy: "http://proxy.example:3128", noProxy: "z.example,a.example,z.example" };
    const { NO_PROXY } = variables(await podWith({ proxy, apiServerURL: "https://api.internal:6443/" }));
    expect(NO_PROXY).to.equal("a.example,api.internal,kube-apiserver,z.example");
  });

  it("keeps the kubelet from expanding the user's text", async () => {
    const pod = await podWith(
      { managedService: "$(POD_NAMESPACE)", sizeTagging: true },
      controlPlane({ platform: { type: "$(X)" } }),
    );
    expect(variables(pod)).to.include({ MANAGED_SERVICE: "$$(POD_NAMESPACE)", ENABLE_SIZE_TAGGING: "1" });
    expect(pod.spec.containers[0].command).to.include.members(["$$(X)", "$(POD_NAMESPACE)"]);
  });

  it("lets no label take the pod out of its selector", async () => {
    const { metadata } = await podWith({ scheduling: { labels: { app: "other", team: "a" } } });
    expect(metadata.labels).to.include({ app: NAME, team: "a" });
  });

  it("keeps the labels that a live selector asks for", async () => {
    const selector = { matchLabels: { app: "hcco" }, matchExpressions: [{ key: "era", operator: "Exists" }] };
    const template = { metadata: { labels: { app: "hcco", era: "old", stray: "x" } } };
    const { spec } = reconcileDeployment(await paramsWith(), mounted, { metadata: {}, spec: { selector, template } });
    expect(spec.selector).to.deep.equal(selector);
    expect(spec.template.metadata.labels).to.include({ app: "hcco", era: "old" }).and.not.have.property("stray");
  });

  it("always pulls an image tagged latest", async () => {
    const params = { ...(await paramsWith()), images: { operator: "a/b:latest", availabilityProber: "a/b:1" } };
    const { containers, initContainers } = reconcileDeployment(params, mounted).spec.template.spec;
    expect([containers[0].imagePullPolicy, initContainers[0].imagePullPolicy]).to.deep.equal([
      "Always",
      "IfNotPresent",
    ]);
  });
});

describe("the operator's resources", () => {
  const cpu = (amount) => (amount ? { requests: { cpu: amount } } : {});
  for (const [title, live, before, now, override, expected] of [
    ["start from the default", undefined, undefined, undefined, undefined, "60m"],
    ["start from the imports", undefined, undefined, "1", undefined, "1"],
    ["keep a live edit over the default", "2", undefined, undefined, undefined, "2"],
    ["keep a live edit over imports that stayed", "2", "1", "1", undefined, "2"],
    ["follow imports that changed", "2", "1", "3", undefined, "3"],
    ["return to the default when the imports drop the value", "1", "1", undefined, undefined, "60m"],
    ["keep the spelling of the imports", "500m", "0.5", "0.5", undefined, "0.5"],
    ["follow the annotation over all else", "2", "1", "3", "4", "4"],
  ]) {
    it(title, () => {
      const imported = { before: readResources(formatResources(cpu(before))), now: cpu(now) };
      const sources = { defaults: cpu("60m"), live: cpu(live), imported, requestOverrides: cpu(override).requests };
      expect(chooseResources(sources)).to.deep.equal(cpu(expected));
    });
  }
});

describe("registry overrides as text", () => {
  it("sort by source and then by mirror", () => {
    expect(formatOverrides({ "b.io": ["z.io", "y.io/"], "a.io/x": "c.io", "a.io": "d.io" })).to.equal(
      "a.io=d.io,a.io/x=c.io,b.io=y.io,b.io=z.io",
    );
    expect([formatOverrides({}), formatOverrides({ "a.io": [] })]).to.deep.equal(["=", "="]);
  });

  it("do not depend on the order of the input", () => {
    const reversed = (map) =>
      Object.fromEntries(
        Object.entries(map)
          .map(([key, list]) => [key, list.toReversed()])
          .reverse(),
      );
    const maps = fc.dictionary(fc.domain(), fc.array(fc.domain(), { maxLength: 3 }), { maxKeys: 5 });
    fc.assert(
      fc.property(maps, (map) => formatOverrides(map) === formatOverrides(reversed(map))),
      { seed: 7, numRuns: 50 },
    );
  });
});
