import { expect } from "chai";
import { groundwork, reset, runtime, succeed, writesDuring } from "../../bed/index.ts";
import { inputFor } from "../cloud-controller-manager/fixtures.ts";
import { input, NS } from "../operating-system-manager/installation.ts";

const QUICK = ["reconcile", "--no-wait"];

async function expectRefused(given, message) {
  const writes = await writesDuring(async () => {
    const { code, stderr } = await groundwork(QUICK, given);
    expect(stderr).to.match(message);
    expect(code).to.equal(1);
  });
  // cloud-controller-manager reports each failure in its ClusterOperator.
  expect(writes.filter((write) => !write.includes("clusteroperators/"))).to.deep.equal([]);
}

describe("cloud credentials that were never filled in", () => {
  before(reset);

  it("do not replace those of operating-system-manager, whose user can still give way to an application", async () => {
    const openstack = (more) => input({ cloud: { provider: "openstack", authURL: "https://keystone.test", ...more } });
    const login = { username: "me", password: "the-password", domain: "the-domain" };
    await succeed(QUICK, openstack({ credentials: { ...login, project: "one" } }));
    await expectRefused(
      openstack({ credentials: { ...login, project: null } }),
      /credentials.project: has no value, so/,
    );
    await runtime.putSecret("default/login", { ...login, password: "" });
    const credentialsSecretRef = { namespace: "default", name: "login" };
    await expectRefused(openstack({ credentialsSecretRef }), /Secret\/default\/login, key password: is empty, so/);

    await succeed(
      QUICK,
      openstack({ credentials: { applicationCredentialID: "a", applicationCredentialSecret: "b" } }),
    );
    expect(await runtime.secretData(`${NS}/cloud-credentials`)).to.include({ password: "" });
  });

  it("do not replace those of cloud-controller-manager", async () => {
    const ibm = (password) => inputFor("IBMCloud", { credentials: { password } });
    await succeed(QUICK, ibm("the-password"));
    await expectRefused(ibm("${API_KEY}"), /credentials.password: holds a placeholder.*would be lost/);
  });
});
