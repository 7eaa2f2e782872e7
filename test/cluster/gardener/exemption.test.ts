// No admission controller runs here, so a request fails exactly when a hook is asked about it.
import { expect } from "chai";
import { exemptOf } from "../../../src/components/gardener/control-plane/decide/exempt.ts";
import { eventually, reset, runtime } from "../../bed/index.ts";
import { build } from "../../unit/gardener/inputs.ts";

const file = (kind) => ({
  cluster: "runtime",
  object: { apiVersion: "v1", kind, metadata: { namespace: "garden", name: "mounted" } },
});
const mounted = exemptOf(
  { garden: "runtime", imports: { virtualGarden: {} } },
  [],
  [file("Secret"), file("ConfigMap")],
);
const exempt = {
  secrets: ["garden/ours", "garden/internal-domain-in-test", ...mounted.secrets],
  configmaps: ["garden/ours", ...mounted.configmaps],
  serviceaccounts: ["garden/ours"],
  leases: ["garden/ours"],
  clusterrolebindings: ["ours"],
};
const imports = {
  rbac: { seedAuthorizer: { enabled: true } },
  internalDomain: { domain: "in.test", provider: "test", stringCredentials: { token: "token" } },
};
const apiGroup = "rbac.authorization.k8s.io";
const secrets = "/api/v1/namespaces/garden/secrets";
const leases = "/apis/coordination.k8s.io/v1/namespaces/garden/leases";
const bindings = `/apis/${apiGroup}/v1/clusterrolebindings`;
const roleRef = { apiGroup, kind: "ClusterRole", name: "view" };

async function outcome(path, metadata, { user, group = "system:masters" } = {}) {
  const headers = user ? { "Impersonate-User": user, "Impersonate-Group": group } : {};
  const { status, body } = await runtime.raw(
    "POST",
    `${path}?dryRun=All`,
    { metadata, ...(path === bindings && { roleRef }) },
    headers,
  );
  if (status === 201) return "passes";
  return /failed calling webhook/.test(body.message) ? "is asked about" : body.message;
}

describe("while Gardener's admission controller is down", () => {
  before(async () => {
    await reset();
    await runtime.namespace("garden", { app: "gardener", "gardener.cloud/role": "project" });
    const subjects = [{ apiGroup, kind: "Group", name: "gardener.cloud:system:seeds" }];
    await runtime.request("POST", bindings, {
      metadata: { name: "seeds" },
      roleRef: { ...roleRef, name: "cluster-admin" },
      subjects,
    });
    const admissionController = { crt: "", key: "", trust: runtime.ca.crt };
    const { desired } = await build(imports, { material: { exempt, admissionController } });
    for (const { object } of desired) if (object.webhooks) await runtime.apply(object);
    await eventually(async () => (await outcome(leases, { name: "other" })) === "is asked about");
  });

  for (const path of [
    secrets,
    leases,
    bindings,
    "/api/v1/namespaces/garden/configmaps",
    "/api/v1/namespaces/garden/serviceaccounts",
  ]) {
    it(`only our own of the ${path.split("/").at(-1)} can be created`, async () => {
      expect(await outcome(path, { name: "ours" })).to.equal("passes");
      expect(await outcome(path, { name: "ours-too" })).to.equal("is asked about");
      expect(await outcome(path, { generateName: "ours" })).to.equal("is asked about");
    });
  }

  for (const path of [secrets, "/api/v1/namespaces/garden/configmaps"]) {
    it(`the ${path.split("/").at(-1)} that pods mount can also be created with a hash in their name`, async () => {
      for (const name of ["mounted", "mounted-0123abcd"]) expect(await outcome(path, { name })).to.equal("passes");
      for (const name of [
        "mounted-0123abc",
        "mounted-0123abcde",
        "mounted-0123abcg",
        "a-mounted-0123abcd",
        "ours-0123abcd",
      ]) {
        expect(await outcome(path, { name }), name).to.equal("is asked about");
      }
    });
  }

  it("our names mean nothing in another namespace", async () => {
    expect(await outcome("/api/v1/namespaces/default/secrets", { name: "ours" })).to.equal("is asked about");
  });

  it("a domain Secret is never exempt", async () => {
    expect(await outcome(secrets, { name: "internal-domain-in-test" })).to.equal("is asked about");
  });

  for (const who of [
    { user: "gardener.cloud:system:seed:one" },
    { user: "anyone", group: "gardener.cloud:system:seeds" },
    { user: "system:serviceaccount:seed-one:extension-dns" },
    { user: "system:serviceaccount:garden-dev:extension-shoot--one--dns" },
  ]) {
    it(`${who.user} in ${who.group ?? "any group"} gains nothing from our names`, async () => {
      expect(await outcome(secrets, { name: "ours" }, who)).to.equal("is asked about");
    });
  }
});
