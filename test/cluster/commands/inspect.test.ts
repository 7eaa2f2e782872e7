import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { loadAll } from "js-yaml";
import { pluralOf } from "../../../src/kube/kinds.ts";
import { topologies } from "../../bed/gardener/index.ts";
import { podNames, runner, workloads } from "../../bed/gardener/installation.ts";
import {
  garden,
  groundwork,
  isRunEvent,
  recordWrites,
  reset,
  runtime,
  targetFor,
  temporaryFolder,
} from "../../bed/index.ts";
import { grant } from "../../bed/rbac.ts";

const [, virtual] = topologies;
const { succeed, attempt } = runner(virtual);
const JSON_OUTPUT = ["--output", "json"];
const domain = (name, token) => ({ domain: `${name}.example.test`, provider: "test", stringCredentials: { token } });
const first = { defaultDomains: [domain("a", "first-dns-token"), domain("b", "other-dns-token")] };
const second = {
  defaultDomains: [domain("a", "second-dns-token"), domain("c", "third-dns-token")],
  gardenerScheduler: { deploymentConfiguration: { resources: { requests: { cpu: "0.25" } } } },
};

const outcomes = ({ changes }) =>
  changes.map(({ cluster, ref, outcome }) => `${cluster} ${ref.kind}/${ref.namespace}/${ref.name} ${outcome}`).sort();

async function readOnly(cluster) {
  await grant(cluster, "reader", [{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list"] }]);
  return targetFor(await cluster.kubeconfigFor("reader"));
}

/** Runs plan and then reconcile, which must do just what plan said, by its own report and by the audit log. */
async function expectPlanHolds(imports) {
  const writes = await recordWrites();
  const planned = await attempt(["plan", ...JSON_OUTPUT], imports);
  expect(planned.code, planned.stderr).to.equal(3);
  expect(await writes()).to.deep.equal([]);
  const plan = JSON.parse(planned.stdout);

  const done = JSON.parse((await succeed(["reconcile", ...JSON_OUTPUT], imports)).stdout);
  expect(outcomes(done)).to.deep.equal(outcomes(plan));
  const written = (await writes())
    .filter((write) => write.resource !== "leases" && !isRunEvent(write))
    .map(({ resource, name }) => `${resource}/${name}`);
  const announced = plan.changes
    .filter(({ outcome }) => outcome !== "unchanged")
    .map(({ ref }) => `${pluralOf(ref)}/${ref.name}`);
  expect([...new Set(written)]).to.have.members([...new Set(announced)]);
  return plan;
}

describe("plan, status and render", () => {
  before(reset);

  it("status says that nothing is installed", async () => {
    const { code, stdout } = await attempt("status", first);
    expect([code, stdout]).to.deep.equal([3, "gardener: not installed.\n"]);
  });

  it("plan lists exactly what an install does", async () => {
    const { summary, keyChanges, restarts } = await expectPlanHolds(first);
    expect(summary.created).to.be.above(60);
    expect(keyChanges.join()).to.include("Generate the encryption key");
    expect(restarts).to.deep.equal([]);
  });

  it("all three write nothing and need only the right to read", async () => {
    const writes = await recordWrites();
    const reader = {
      ...first,
      runtimeCluster: await readOnly(runtime),
      virtualGarden: { kubeconfig: await readOnly(garden) },
    };
    expect((await succeed("plan", reader)).stdout).to.match(/^No changes: all \d+ objects/);
    const { stdout } = await succeed("status", first);
    expect(stdout).to.match(
      /Deployment\/garden\/gardener-admission-controller +3\/3 +admission-controller:v1\.149\.3 +ready/,
    );
    expect(stdout).to.match(/API server CA +generated +\d{4}-\d\d-\d\d +\d{4}-\d\d-\d\d +valid/);
    expect(stdout).to.include("gardener v1.149.3: healthy");

    const rendered = await succeed("render", first);
    const objects = loadAll(rendered.stdout);
    expect(objects.filter(({ kind }) => kind === "Deployment").map(({ metadata }) => metadata.name)).to.have.members(
      workloads,
    );
    const values = objects.flatMap(({ kind, data }) => (kind === "Secret" ? Object.values(data ?? {}) : []));
    expect([...new Set(values)]).to.deep.equal(["***"]);
    const { second: shown } = JSON.parse(
      (await succeed(["render", "--show-secrets", "--cluster", "second", ...JSON_OUTPUT], reader)).stdout,
    );
    expect(shown.find(({ metadata }) => metadata.name === "default-domain-a-example-test").data).to.deep.equal({
      token: btoa("first-dns-token"),
    });
    expect(await writes()).to.deep.equal([]);
  });

  it("status finds drift, also for Prometheus", async () => {
    await runtime.delete("Service", "garden/gardener-scheduler");
    await garden.patch("ClusterRole", "gardener.cloud:system:user-auth", { rules: [] }, { manager: "kubectl-edit" });
    const text = await attempt("status", first);
    expect(text.code).to.equal(3);
    expect(text.stdout)
      .to.match(/Service\/garden\/gardener-scheduler +runtime cluster +missing/)
      .and.match(/user-auth +virtual garden +edited +rules/);
    const { stdout } = await attempt(["status", "--output", "prometheus"], first);
    expect(stdout).to.include('groundwork_drifted_objects{component="gardener"} 2\n');
    expect(stdout).to.match(
      /groundwork_credential_expiry_timestamp_seconds\{component="gardener",name="API server CA",kind="ca"\} \d{10}\n/,
    );
  });

  it("plan shows fields and restarts, masks secrets, and uses colour only when allowed", async () => {
    const { stdout } = await attempt("plan", second, { env: { FORCE_COLOR: "1", NO_COLOR: "1" } });
    expect(stdout).to.include("containers[gardener-scheduler].resources.requests.cpu: 50m → 0.25");
    expect(stdout).to.match(/Pods that will restart\n {2}Deployment\/garden\/gardener-scheduler\n\n/);
    expect(stdout)
      .to.include("~ data.token: *** → ***")
      .and.include("- delete  Secret/garden/default-domain-b-example-test");
    for (const secret of ["dns-token", btoa("second-dns-token"), "\u001b"]) expect(stdout).not.to.include(secret);
    expect((await attempt("plan", second, { env: { FORCE_COLOR: "1" } })).stdout).to.include("\u001b[32m+ create");
  });

  it("plan lists exactly what a change and a rotation do, and which pods restart", async () => {
    const before = await podNames("controller-manager");
    const { restarts, steps } = await expectPlanHolds({ ...second, certificateRotation: { id: "now" } });
    expect(restarts.map(({ ref }) => ref.name)).to.have.members(workloads.filter((name) => !name.endsWith("manager")));
    expect(steps).to.have.length(2);
    expect(await podNames("controller-manager")).to.deep.equal(before);
    await succeed("plan", { ...second, certificateRotation: { id: "now" } });
  });
});

describe("init", () => {
  it("writes files that plan accepts, and never overwrites them", async () => {
    await reset();
    const folder = temporaryFolder();
    const path = (name) => join(folder, name);
    writeFileSync(path("runtime"), runtime.kubeconfig);
    writeFileSync(path("garden"), garden.kubeconfig);
    const files = ["--imports", path("imports.yaml"), "--component-descriptor", path("descriptor.yaml")];
    const init = [
      "init",
      ...files,
      "--version",
      "v1.149.3",
      "--kubeconfig",
      path("runtime"),
      "--garden-kubeconfig",
      path("garden"),
    ];

    expect((await groundwork(init)).code).to.equal(0);
    expect(statSync(path("imports.yaml")).mode & 0o777).to.equal(0o600);
    const plan = await groundwork(["plan", ...files]);
    expect(plan.stdout, plan.stderr).to.include("In the virtual garden");

    const written = readFileSync(path("imports.yaml"), "utf8");
    const again = await groundwork([...init, "--etcd-url", "http://other:2379"]);
    expect([again.code, readFileSync(path("imports.yaml"), "utf8")]).to.deep.equal([2, written]);
  });
});
