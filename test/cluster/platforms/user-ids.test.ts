import { expect } from "chai";
import { impatient } from "../../bed/gardener/installation.ts";
import { eventually, groundwork, reset, runtime, succeed } from "../../bed/index.ts";
import { CONTROLLER, input, template } from "../operating-system-manager/installation.ts";

/** A stand-in for OpenShift, which refuses a pod with a user id outside the namespace's range. */
async function allowOnlyAssignedUsers() {
  const common = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "range" } };
  const resourceRules = [{ operations: ["CREATE"], apiGroups: [""], apiVersions: ["v1"], resources: ["pods"] }];
  const validations = [
    {
      expression: "!has(object.spec.securityContext.runAsUser) && !has(object.spec.securityContext.fsGroup)",
      message: "runAsUser: must be in the ranges: [1000700000, 1000709999]",
    },
  ];
  const binding = { policyName: "range", validationActions: ["Deny"] };
  const kind = "ValidatingAdmissionPolicy";
  await runtime.apply({ ...common, kind, spec: { matchConstraints: { resourceRules }, validations } });
  await runtime.apply({ ...common, kind: `${kind}Binding`, spec: binding });
  const spec = { securityContext: { runAsUser: 1 }, containers: [{ name: "probe", image: "probe" }] };
  await eventually(async () => {
    const pod = { metadata: { name: "probe" }, spec };
    const { body } = await runtime.raw("POST", "/api/v1/namespaces/default/pods?dryRun=All", pod);
    return expect(body.message).to.include("must be in the ranges");
  });
}

describe("on a platform that allows only its own user ids", () => {
  it("the error names the import that leaves them to it, and that import works", async () => {
    await reset();
    await allowOnlyAssignedUsers();
    const { code, stderr } = await groundwork("reconcile", { ...input(), env: impatient });
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("leave them to it with operatingSystemManager.platformAssignsUser: true");

    await succeed("reconcile", input({ platformAssignsUser: true }));
    expect((await template(CONTROLLER)).spec.securityContext).to.have.keys("runAsNonRoot", "seccompProfile");
  });
});
