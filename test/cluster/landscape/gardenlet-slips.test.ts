import { expect } from "chai";
import { store } from "../../bed/gardener/index.ts";
import { controlPlane, hasRealApi, parts, withSpec } from "../../bed/gardenlet/index.ts";
import { garden, runtime, writesDuring } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { crdObject } from "../../../src/manifests/crds.ts";
import { gardenletPods, withGardenAndStandIn } from "./gardenlet.ts";

const { gardenlet } = parts;
const backupIn = (name) => withSpec({ backup: { provider: "test", credentialsRef: { name } } });
const withBackup = (key, name = "backup") =>
  merged(backupIn(name), { waitFor: "gardenlet", ...(key && { seedBackupStringCredentials: { key } }) });

async function expectRestart(imports) {
  const before = await gardenletPods();
  const { stderr } = await gardenlet.succeed("reconcile", imports);
  expect(stderr).to.include("its backup or DNS credentials have changed");
  expect((await gardenletPods()).filter((name) => before.includes(name))).to.deep.equal([]);
  expect(await writesDuring(() => gardenlet.succeed("reconcile", imports))).to.deep.equal([]);
}

describe(`slips around a gardenlet, as a stand-in, with ${controlPlane}`, function () {
  const standIn = withGardenAndStandIn(this);

  it("a cluster that runs another Seed's Shoots gets a gardenlet only on a confirmation", async () => {
    const facts = { group: "extensions.gardener.cloud", version: "v1alpha1", scope: "Cluster" };
    await runtime.installCrd(crdObject({ ...facts, kind: "Cluster", plural: "clusters" }));
    const apiVersion = "extensions.gardener.cloud/v1alpha1";
    await runtime.create({ apiVersion, kind: "Cluster", metadata: { name: "shoot--dev--theirs" } });
    const imports = { ...withBackup("first"), acceptForeignCRDs: true };
    let run;
    expect(await writesDuring(async () => (run = await gardenlet.attempt("reconcile", imports)))).to.deep.equal([]);
    expect(run.stderr).to.include("runs the control planes of Shoots (shoot--dev--theirs)");
    const [code] = /loss-[0-9a-f]+/.exec(run.stderr);
    await gardenlet.succeed(["reconcile", `--confirm=${code}`], imports);
  });

  it("new backup credentials in the imports restart it, and plan says so", async () => {
    const { stdout } = await gardenlet.attempt("plan", withBackup("second"));
    expect(stdout).to.include("Restart the gardenlet of first").and.include("Deployment/garden/gardenlet");
    await expectRestart(withBackup("second"));
    expect(await garden.secretData("garden/backup")).to.deep.equal({ key: "second" });
  });

  it("new values in the Secret of the Seed's DNS provider restart it", async () => {
    const { name } = (await garden.get("Seed", "first")).spec.dns.provider.credentialsRef;
    await garden.patch("Secret", `garden/${name}`, { stringData: { token: "another-token" } });
    await expectRestart(withBackup("second"));
  });

  it("a Secret whose values the imports forget stays while the Seed names it", async () => {
    const before = await gardenletPods();
    const { stderr } = await gardenlet.succeed("reconcile", withBackup(undefined));
    expect(stderr).to.include("the values of Secret/garden/backup are no longer in the imports");
    expect(await garden.secretData("garden/backup")).to.deep.equal({ key: "second" });
    expect(await gardenletPods()).to.deep.equal(before);
    expect(await writesDuring(() => gardenlet.succeed("reconcile", withBackup(undefined)))).to.deep.equal([]);
  });

  it("a Secret that it no longer names goes, unless another Seed shares it", async () => {
    await gardenlet.succeed("reconcile", withBackup("second"));
    await gardenlet.succeed("reconcile", withBackup("second", "shared"));
    expect(await garden.get("Secret", "garden/backup")).to.equal(undefined);

    const { apiVersion, kind, spec } = await garden.get("Seed", "first");
    const other = { apiVersion, kind, metadata: { name: "other" }, spec };
    await (hasRealApi ? garden.create(other) : store.put(other));
    await gardenlet.succeed("reconcile", withBackup("second"));
    expect(await garden.secretData("garden/shared")).to.deep.equal({ key: "second" });
  });

  it("delete leaves a Secret that another Seed shares", async () => {
    await gardenlet.succeed("reconcile", withBackup("second", "shared"));
    const asked = await gardenlet.attempt("delete", withBackup("second", "shared"));
    const [code] = /loss-[0-9a-f]+/.exec(asked.stderr);
    const { stderr } = await gardenlet.succeed(["delete", `--confirm=${code}`], withBackup("second", "shared"));
    expect(stderr).to.include("Secret/garden/shared stays, because another Seed may use it");
    expect(await garden.secretData("garden/shared")).to.deep.equal({ key: "second" });
  });

  it("status reports an old heartbeat, although the Seed still says that it is ready", async () => {
    await runtime.delete("Cluster", "shoot--dev--theirs");
    await gardenlet.succeed("reconcile", { ...withBackup("second"), acceptForeignCRDs: true });
    await gardenlet.succeed("status", withBackup("second"));
    await standIn().stop();
    const renewTime = new Date(Date.now() - 600_000).toISOString().replace("Z", "000Z");
    await garden.patch("Lease", "gardener-system-seed-lease/first", { spec: { renewTime } });
    const { code, stdout } = await gardenlet.attempt("status", withBackup("second"));
    expect(stdout).to.include("the gardenlet's last heartbeat is 10 min old");
    expect(code).to.equal(3);
  });
});
