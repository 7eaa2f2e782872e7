import { expect } from "chai";
import { createCa } from "../../bed/certificates.ts";
import { groundwork, hosted, pods, runtime, succeed, writesDuring } from "../../bed/index.ts";
import {
  KEY,
  NAME,
  NAMESPACE,
  STANDALONE,
  createConfigMap,
  createControlPlane,
  input,
  livePod,
  liveStatus,
  setScene,
} from "./scene.ts";

async function failing(args, given, code) {
  const result = await groundwork(args, given);
  expect(result.code, result.stderr + result.stdout).to.equal(code);
  return result;
}

describe("the commands on a hosted-cluster-config-operator", () => {
  before(() => setScene());

  it("reports all that the cluster lacks at once, and writes nothing", async () => {
    const faulty = input({
      pki: { kubeletClientCA: "" },
      scheduling: { priorityClass: "absent" },
      additionalTrustBundle: "nowhere",
    });
    const attempt = async () => {
      const { stderr } = await failing("reconcile", faulty, 2);
      expect(stderr).to.include("scheduling.priorityClass: PriorityClass/absent does not exist");
      expect(stderr).to.include(
        `pki.kubeletClientCA: is required, because ConfigMap/${NAMESPACE}/kubelet-client-ca does not exist`,
      );
      expect(stderr).to.include(`additionalTrustBundle: ConfigMap/${NAMESPACE}/nowhere does not exist`);
    };
    expect(await writesDuring(attempt)).to.be.empty;
  });

  it("validates, plans and renders without a write and without showing a key", async () => {
    const look = async () => {
      await succeed("validate", input());
      const outputs = [await failing("plan", input(), 3), await succeed("render", input())];
      for (const { stdout } of outputs) {
        expect(stdout).to.include("hcco-cluster-admin").and.include("hcco-signer");
        expect(stdout).not.to.match(/PRIVATE KEY|LS0tLS1CRUdJTiBQUklWQVRF|YXBpVmVyc2lvbj/);
      }
    };
    expect(await writesDuring(look)).to.be.empty;
  });

  it("has nothing to plan and a clean status once it is installed, and sees drift", async () => {
    await succeed("reconcile", input());
    await succeed("plan", input());
    expect((await succeed("status", input())).stdout)
      .to.include("client signer")
      .and.include("client certificate");
    await hosted.delete("ClusterRoleBinding", "hcco-cluster-admin");
    expect((await failing("status", input(), 3)).stdout).to.include("hcco-cluster-admin");
    expect(await writesDuring(() => succeed("reconcile", input()))).to.deep.equal([
      "patch clusterrolebindings/hcco-cluster-admin",
    ]);
  });

  it("mounts an imported CA beside a found one that differs, and prunes it with the import", async () => {
    const { crt } = await createCa("other");
    const source = async () => (await livePod()).spec.volumes.find(({ name }) => name === "root-ca").configMap.name;
    await succeed("reconcile", input({ pki: { rootCA: crt }, additionalTrustBundle: crt }));
    expect((await runtime.get("ConfigMap", `${NAMESPACE}/${await source()}`)).data).to.deep.equal({ "ca.crt": crt });
    expect((await runtime.get("ConfigMap", `${NAMESPACE}/root-ca`)).data).to.deep.equal({ "ca.crt": hosted.ca.crt });
    expect((await livePod()).operator.volumeMounts).to.deep.include({
      name: "trusted-ca",
      mountPath: "/etc/pki/tls/certs",
      readOnly: true,
    });

    await succeed("reconcile", input());
    expect(await source()).to.equal("root-ca");
    for (const name of ["hcco-root-ca", "hcco-trusted-ca"])
      expect(await runtime.get("ConfigMap", `${NAMESPACE}/${name}`)).to.be.undefined;
  });

  it("refuses to reconcile or delete in the name of another control plane", async () => {
    await createControlPlane({}, "other");
    const other = input({ hostedControlPlane: { namespace: NAMESPACE, name: "other" } });
    const attempt = async () => {
      for (const command of ["reconcile", "delete"]) {
        expect((await failing(command, other, 1)).stderr).to.include("serves the HostedControlPlane demo, not other");
      }
    };
    expect(await writesDuring(attempt)).to.be.empty;
  });

  it("records a failed roll-out, and keeps the version that last rolled out", async () => {
    await pods.set(NAME, "crash", { log: "cannot reach the release image" });
    const next = {
      ...input({ versions: { openshift: "4.22.1", kubernetes: "1.35.0" } }),
      env: { GROUNDWORK_POD_GRACE_SECONDS: "1" },
    };
    expect((await failing("reconcile", next, 1)).stderr).to.include("cannot reach the release image");
    expect(await liveStatus()).to.include({ RolloutComplete: "False/ReconciliationError", version: "4.22.0" });
    await pods.release();
  });

  it("records that it waits for a hosted API server that does not answer", async () => {
    await hosted.stopApiServer();
    const mark = await runtime.mark();
    expect((await failing("reconcile", input(), 1)).stderr).to.include("needs its hosted API server");
    expect(await liveStatus()).to.include({ RolloutComplete: "False/WaitingForDependencies" });
    const writes = (await runtime.writes(mark)).map(({ resource, subresource }) => subresource ?? resource);
    expect(writes).to.deep.equal(["leases", "status", "leases"]);
  });
});

describe("a hosted-cluster-config-operator without HyperShift's CRDs", () => {
  it("warns, sets no owner, and does not delete what has taken the place of its own ConfigMap", async () => {
    await setScene([]);
    const { stderr, exports } = await succeed("reconcile", input(STANDALONE));
    expect(stderr).to.include(`HostedControlPlane/${NAMESPACE}/demo does not exist`);
    expect(exports.conditions.map(({ status }) => status)).to.deep.equal(["True", "True"]);
    expect((await runtime.get("Deployment", KEY)).metadata).not.to.have.property("ownerReferences");

    await runtime.delete("ConfigMap", `${NAMESPACE}/kubelet-client-ca`);
    await createConfigMap("kubelet-client-ca", { "ca.crt": hosted.clientCa.crt });
    await succeed("delete", input(STANDALONE));
    expect(await runtime.get("Deployment", KEY)).to.be.undefined;
    expect(await runtime.get("ConfigMap", `${NAMESPACE}/kubelet-client-ca`)).to.exist;
  });
});
