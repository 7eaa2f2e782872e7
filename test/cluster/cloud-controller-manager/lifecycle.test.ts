import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import {
  eventually,
  groundwork,
  hosted,
  reset,
  runtime,
  startGroundwork,
  succeed,
  temporaryFolder,
} from "../../bed/index.ts";
import { recordOtherCluster, stateKey } from "../safety/marks.ts";
import {
  clusterOperator,
  conditions,
  deployment,
  expectNoPassword,
  infrastructure,
  inputFor,
  inputOf,
} from "./fixtures.ts";
import { installKinds, namesOf, ns, putConfig, recorded, settingsFor, settled } from "./fixtures.ts";

const key = `${ns}/aws-cloud-controller-manager`;

async function reportRollOut(reason, pods) {
  const { metadata } = await deployment("aws");
  const counts = { replicas: 2, updatedReplicas: pods, readyReplicas: pods, availableReplicas: pods };
  const progress = { type: "Progressing", status: pods === 2 ? "True" : "False", reason };
  await runtime.status("Deployment", key, {
    observedGeneration: metadata.generation,
    ...counts,
    conditions: [progress],
  });
}

function bareDeployment(namespace, name) {
  const labels = { app: "other" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "main", image: "registry.example/other" }] } };
  const spec = { replicas: 0, selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { namespace, name }, spec };
}

describe("the cloud controller manager's life cycle", () => {
  beforeEach(async () => {
    await reset();
    await installKinds();
  });

  it("is Progressing until the roll-out is complete, and Degraded when one stalls", async () => {
    await runtime.pauseWorkloads();
    const old = (type) => ({ type, status: "True", reason: "Old", lastTransitionTime: "2020-01-01T00:00:00Z" });
    await putConfig(
      "ClusterOperator",
      {},
      { conditions: [old("CloudControllerOwner"), old("Foreign")] },
      "cloud-controller-manager",
    );
    const progressing = (value) => eventually(async () => expect((await conditions()).Progressing).to.equal(value));

    await succeed(["reconcile", "--no-wait"], inputFor("AWS"));
    expect(await conditions())
      .to.include({ Progressing: "True SyncingResources" })
      .and.not.have.property("Available");
    const first = startGroundwork("reconcile", inputFor("AWS"));
    await first.logged("Roll-out");
    await progressing("True SyncingResources");
    await reportRollOut("NewReplicaSetAvailable", 2);
    expect((await first.done).code).to.equal(0);
    expect(await conditions()).to.deep.equal({ ...settled, Foreign: "True Old" });
    const { versions, relatedObjects } = (await clusterOperator()).status;
    expect(versions).to.deep.equal([{ name: "operator", version: "4.22.0" }]);
    expect(relatedObjects.map(({ name }) => name)).to.deep.equal([`${ns}-operator`, "cloud-controller-manager", ns]);

    const second = startGroundwork("reconcile", inputFor("AWS", { tls: { profile: "Old" } }));
    await progressing("True");
    await reportRollOut("ProgressDeadlineExceeded", 1);
    const { code, stderr } = await second.done;
    expect([code, stderr.includes("ProgressDeadlineExceeded")]).to.deep.equal([1, true]);
    expect(await conditions()).to.include({
      Available: "True",
      Degraded: "True SyncingFailed",
      Upgradeable: "False",
      CloudConfigControllerDegraded: "False",
    });
  });

  it("repairs and reports hand edits, and recreates a Deployment with another selector", async () => {
    await runtime.namespace(ns);
    const other = await runtime.create(bareDeployment(ns, "aws-cloud-controller-manager"));
    await succeed("reconcile", inputFor("AWS"));
    const { metadata, spec } = await deployment("aws");
    expect(metadata.uid).not.to.equal(other.metadata.uid);
    expect(spec.selector.matchLabels).to.have.keys("k8s-app", "infrastructure.openshift.io/cloud-controller-manager");
    expect((await runtime.get("Namespace", ns)).metadata.labels).to.include({
      "pod-security.kubernetes.io/enforce": "privileged",
    });

    await runtime.patch("Deployment", key, [
      { op: "replace", path: "/spec/template/spec/containers/0/image", value: "registry.example/edited" },
      { op: "add", path: "/metadata/labels/team", value: "theirs" },
    ]);
    await runtime.delete("Service", key);
    expect((await groundwork("status", inputFor("AWS"))).code).to.equal(3);
    const { exports } = await succeed("reconcile", inputFor("AWS"));
    expect(exports.repaired).to.deep.equal([`Deployment/${key}`, `Service/${key}`]);
    const repaired = await deployment("aws");
    expect(repaired.spec).to.deep.equal(spec);
    expect(repaired.metadata.labels.team).to.equal("theirs");
    expect(await namesOf("Service")).to.have.length(1);
  });

  it("goes through every command without printing a password, shrinks to one replica, and is deleted", async () => {
    const config = (secret) => ({
      cloudConfig: { config: JSON.stringify({ aadClientSecret: secret }) },
      proxy: { httpsProxy: `http://user:${secret}$@proxy.example` },
    });
    const input = inputFor("Azure", config("hunter2-first"));
    const look = async (command, code, given = input) => {
      const run = await recorded(() => groundwork(command, given));
      expect([run.code, run.writes], run.stderr).to.deep.equal([code, []]);
      expectNoPassword(run);
      return run.stdout;
    };
    await look("validate", 0);
    expect(await look("render", 0))
      .to.include("kind: DaemonSet")
      .and.include("name: cloud-conf");
    expect(await look("plan", 3)).to.include(`Deployment/${ns}/azure-cloud-controller-manager`);
    expectNoPassword(await succeed("reconcile", input));
    await look("plan", 0);
    expect(await look("status", 0)).to.include("4.22.0");

    const single = inputFor("Azure", {
      ...config("hunter2-second"),
      infrastructure: infrastructure("Azure", { topology: "SingleReplica" }),
    });
    expect(await look("plan", 3, single))
      .to.include(`ConfigMap/${ns}/cloud-conf`)
      .and.include("PodDisruptionBudget")
      .and.not.include("status.conditions");
    await succeed("reconcile", single);
    expect((await deployment("azure")).spec.replicas).to.equal(1);
    expect(await namesOf("PodDisruptionBudget")).to.be.empty;

    await succeed("delete", single);
    for (const kind of [
      "Deployment",
      "DaemonSet",
      "Service",
      "Secret",
      "Role",
      "RoleBinding",
      "NetworkPolicy",
      "Lease",
    ]) {
      expect(await namesOf(kind), kind).to.be.empty;
    }
    for (const kind of [
      "ConfigMap",
      "ClusterRole",
      "ClusterRoleBinding",
      "RoleBinding",
      "ValidatingAdmissionPolicy",
      "ClusterOperator",
    ]) {
      expect(
        (await namesOf(kind, {})).filter((name) => /^(?!system:).*(cloud|azure|ccm)/.test(name)),
        kind,
      ).to.be.empty;
    }
    expect((await runtime.get("Namespace", ns)).status.phase).to.equal("Active");
  });

  it("starts from the files that init writes", async () => {
    const folder = temporaryFolder();
    const [kubeconfig, imports, descriptor] = ["kubeconfig", "imports.yaml", "cd.yaml"].map((name) =>
      join(folder, name),
    );
    writeFileSync(kubeconfig, runtime.kubeconfig);
    const files = ["--imports", imports, "--component-descriptor", descriptor];
    const choice = ["--component", "cloud-controller-manager", "--version", "4.22.1", "--kubeconfig", kubeconfig];
    await succeed(["init", ...choice, ...files]);
    await succeed(["validate", ...files]);
    await installKinds(["Infrastructure"]);
    await putConfig("Infrastructure", {}, { platformStatus: { type: "IBMCloud" } });
    const { stdout } = await succeed(["render", ...files]);
    expect(stdout).to.include("image: quay.io/openshift/origin-ibm-cloud-controller-manager:4.22");
  });

  it("writes nothing while OpenShift's own operator is installed", async () => {
    await runtime.namespace(`${ns}-operator`);
    await runtime.create(bareDeployment(`${ns}-operator`, "cluster-cloud-controller-manager-operator"));
    await putConfig("ClusterOperator", {}, undefined, "cloud-controller-manager");
    for (const command of ["reconcile", "delete"]) {
      const { code, stderr, writes } = await recorded(() => groundwork(command, inputFor("AWS")));
      expect([code, writes]).to.deep.equal([1, []]);
      expect(stderr).to.include("manages the same objects");
    }
  });

  it("deploys to a hosted cluster without OpenShift's kinds, and keeps only its state in the runtime cluster", async () => {
    const placement = { cluster: "hosted", namespace: "ccm", stateNamespace: "tenant" };
    const input = inputOf(settingsFor("GCP", placement), { hostedCluster: hosted.target });
    const { exports } = await succeed("reconcile", input);
    expect(exports.conditions.find(({ type }) => type === "Available").status).to.equal("True");
    const { spec } = await hosted.get("Deployment", "ccm/gcp-cloud-controller-manager");
    expect(spec.template.spec.containers[0].command[2]).to.include("--leader-elect-resource-namespace=ccm ");
    expect(await runtime.get("Namespace", "ccm")).to.equal(undefined);
    expect(await clusterOperator()).to.equal(undefined);
    await succeed("delete", input);
    expect(await hosted.list("Deployment", { namespace: "ccm" })).to.be.empty;
  });

  it("is installed under another stateNamespace once the first installation is deleted, and not before", async () => {
    const [first, second] = ["first", "second"].map((stateNamespace) => inputFor("AWS", { stateNamespace }));
    await succeed(["reconcile", "--no-wait"], first);
    const { code, stderr, writes } = await recorded(() => groundwork("reconcile", second));
    expect([code, stderr.includes("belongs to another installation (first/")], stderr).to.deep.equal([1, true]);
    expect(writes.filter((write) => !write.includes("clusteroperators"))).to.deep.equal([]);
    await succeed("delete", first);
    await succeed("reconcile", second);
    expect((await groundwork("plan", second)).code).to.equal(0);
  });

  it("neither prunes nor deletes by the state of another cluster", async () => {
    const onHosted = (cluster, more) =>
      inputOf(settingsFor("GCP", { cluster: "hosted", ...more }), { hostedCluster: cluster.target });
    const expectRefused = async (input, whose) => {
      for (const command of ["reconcile", "delete", ["delete", "--force"]]) {
        const { code, stderr, writes } = await recorded(() => groundwork(command, input));
        expect([code, writes], stderr).to.deep.equal([1, []]);
        expect(stderr).to.include(`the state of the controller of ${whose}`);
      }
    };
    await succeed(["reconcile", "--no-wait"], inputFor("AWS"));
    await expectRefused(onHosted(hosted), "that cluster itself");

    const tenant = { stateNamespace: "tenant" };
    await succeed(["reconcile", "--no-wait"], onHosted(hosted, tenant));
    await expectRefused(inputFor("AWS", tenant), "a hosted cluster");
    await recordOtherCluster(stateKey("cloud-controller-manager", "tenant"));
    await expectRefused(onHosted(hosted, tenant), "another hosted cluster");

    const { code, stderr } = await groundwork("delete", onHosted(hosted, { stateNamespace: "mistyped" }));
    expect([code, stderr.includes("the installation tenant/cloud-controller-manager")]).to.deep.equal([1, true]);
  });

  it("neither overwrites nor deletes a Secret that someone else provides", async () => {
    const secret = `${ns}/ibm-cloud-credentials`;
    const theirs = { password: "theirs" };
    await succeed(["reconcile", "--no-wait"], inputFor("IBMCloud"));
    await runtime.delete("Secret", secret);
    await runtime.putSecret(secret, theirs);
    const { code, stderr } = await groundwork("reconcile", inputFor("IBMCloud"));
    expect([code, stderr.includes("is someone else's")]).to.deep.equal([2, true]);
    await succeed("delete", inputFor("IBMCloud"));

    await succeed(["reconcile", "--no-wait"], inputFor("IBMCloud", { credentials: theirs }));
    await succeed("delete", inputFor("IBMCloud", { credentials: theirs }));
    expect(await runtime.secretData(secret)).to.deep.equal(theirs);
  });
});
