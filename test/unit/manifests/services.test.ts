import { expect } from "chai";
import { service, webhookConfiguration, webhookRule } from "../../../src/manifests/index.ts";

describe("the Service builder", () => {
  const specOf = (spec) => service({ name: "toy", namespace: "toys" }, spec).spec;

  it("takes ClusterIP and TCP for what is not given", () => {
    expect(specOf({ clusterIP: undefined, ports: [{ port: 443 }, { port: 53, protocol: "UDP" }] })).to.deep.equal({
      type: "ClusterIP",
      ports: [
        { port: 443, protocol: "TCP" },
        { port: 53, protocol: "UDP" },
      ],
    });
  });

  it("adds nothing to an ExternalName", () => {
    const spec = { type: "ExternalName", externalName: "toy.example" };
    expect(specOf(spec)).to.deep.equal(spec);
  });
});

describe("the webhook builder", () => {
  it("makes hooks that fail closed and carry the CA bundle", () => {
    const hook = {
      name: "toy.example",
      clientConfig: { url: "https://toy" },
      rules: [webhookRule(["CREATE"], ["pods"])],
    };
    const { kind, webhooks } = webhookConfiguration("Mutating", { name: "toy" }, "a bundle", [hook]);
    expect(kind).to.equal("MutatingWebhookConfiguration");
    expect(webhooks).to.deep.equal([
      {
        name: "toy.example",
        clientConfig: { url: "https://toy", caBundle: btoa("a bundle") },
        rules: [{ operations: ["CREATE"], apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], scope: "*" }],
        admissionReviewVersions: ["v1", "v1beta1"],
        failurePolicy: "Fail",
        sideEffects: "None",
      },
    ]);
  });
});
