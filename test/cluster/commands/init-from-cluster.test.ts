import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
import { kubeconfigText } from "../../../src/credentials/index.ts";
import { canonicalJson } from "../../../src/kube/json.ts";
import { installChart } from "../../bed/gardener/chart.ts";
import { manyValues, MARKER } from "../../bed/gardener/chart-values.ts";
import { topologies } from "../../bed/gardener/index.ts";
import { garden, groundwork, recordWrites, reset, runtime, temporaryFolder } from "../../bed/index.ts";
import { describeWithShared } from "../../bed/shared-suite.ts";

const [single, virtual] = topologies;

/** The flags that Groundwork gives every API server, and the chart none. */
const HARDENING = ["livez-grace-period", "profiling", "shutdown-watch-termination-grace-period", "tls-cipher-suites"];

function commands(topology) {
  const folder = temporaryFolder();
  const path = (name) => join(folder, name);
  writeFileSync(path("runtime"), runtime.kubeconfig);
  writeFileSync(path("garden"), garden.kubeconfig);
  const common = ["--imports", path("imports.yaml"), "--kubeconfig", path("runtime")];
  const inGarden = topology.virtual ? ["--garden-kubeconfig", path("garden")] : [];
  const run = (...args) => groundwork([...args, ...common, ...inGarden]);
  return {
    path,
    run,
    text: () => readFileSync(path("imports.yaml"), "utf8"),
    async json(...args) {
      const { code, stdout, stderr } = await run(...args, "--output", "json");
      expect([0, 3], stderr).to.include(code);
      return { code, ...JSON.parse(stdout) };
    },
  };
}

function settingsIn(value, path) {
  if (value?.constructor !== Object) return [`${path}=${canonicalJson(value)}`];
  return Object.entries(value).flatMap(([key, inner]) => settingsIn(inner, `${path}.${key}`));
}

/** Read from the plan without the product's own comparison: the flags and configuration values that go and that come. */
function changedIn({ changes }) {
  const sides = ["before", "after"].map((side) =>
    changes.flatMap(({ ref, fields }) =>
      fields.flatMap((field) => {
        if (/\.args\b/.test(field.path)) return field[side] ?? [];
        if (ref.kind !== "ConfigMap" || !field.path.startsWith("data")) return [];
        return settingsIn(load(field[side]), ref.name);
      }),
    ),
  );
  const [before, after] = sides;
  return { gone: before.filter((one) => !after.includes(one)), come: after.filter((one) => !before.includes(one)) };
}

const change = async (kind, name, edit) => {
  const live = await runtime.get(kind, `garden/${name}`);
  await runtime.patch(kind, `garden/${name}`, edit(live));
};

const flagNames = (words) => words.flatMap((word) => /^--([^=]+)/.exec(word)?.[1] ?? []);

describeWithShared("reference/gardener-chart", "init --from-cluster on the real chart's output", () => {
  for (const topology of topologies) {
    it(`leaves the plan no flag or setting to change, in ${topology.name}`, async () => {
      await reset();
      await installChart(topology, { reference: true });
      const { json, text } = commands(topology);
      const written = await json("init", "--from-cluster");
      expect(written, JSON.stringify(written)).to.deep.include({ code: 0, lost: [], omitted: [], secrets: [] });
      expect(load(text())).to.include({ version: "v1.141.6", identity: "example-landscape" });
      expect(load(text())).not.to.have.any.keys("images", "runtimeCluster");

      const plan = await json("plan");
      const { gone, come } = changedIn(plan);
      expect(gone).to.deep.equal([]);
      expect(flagNames(come)).to.have.members([...HARDENING, "http2-max-streams-per-connection"]);
      const labels = written.added.flatMap(({ setting }) => /metadata\.labels\["(.+)"\]$/.exec(setting)?.[1] ?? []);
      expect(labels).to.have.members([
        "networking.resources.gardener.cloud/to-all-webhook-targets",
        "networking.resources.gardener.cloud/to-extensions-all-webhook-targets",
      ]);
      expect(written.added).to.have.length(come.length + labels.length);
      expect(
        come.filter((one) => !one.startsWith("--")),
        "the programs' own defaults",
      ).to.have.members([
        'gardener-controller-manager-configmap.logFormat="json"',
        'gardener-scheduler-configmap.logFormat="json"',
        'gardener-scheduler-configmap.schedulers.shoot.candidateDeterminationStrategy="SameRegion"',
        "gardener-scheduler-configmap.schedulers.shoot.concurrentSyncs=5",
      ]);
      expect(plan.warnings.join("\n")).not.to.match(/seedAuthorizer|seedRestriction|set it to keep/);
    });
  }
});

describe("init --from-cluster on a chart with many values", () => {
  let chart;
  before(async () => {
    await reset();
    chart = await installChart(virtual, { edit: await manyValues(runtime) });
  });

  it("carries them over with no write and no credential", async () => {
    const { json, text, path } = commands(virtual);
    const writes = await recordWrites();
    const written = await json("init", "--from-cluster");
    expect(await writes()).to.deep.equal([]);
    expect(written, JSON.stringify(written)).to.deep.include({ code: 0, lost: [], omitted: [] });
    for (const secret of [MARKER, chart.key.secret, "PRIVATE KEY", "Target", "token:"]) {
      expect(text() + JSON.stringify(written)).not.to.include(secret);
    }
    const imports = load(text());
    expect(imports.images.scheduler).to.equal("registry.example.test/gardener/scheduler:v1.141.6");
    expect(imports.virtualGarden).to.deep.equal({
      enabled: true,
      clusterIP: "10.0.0.50",
      internalServer: garden.server,
    });
    const { etcd, ca, tls } = imports.gardenerAPIServer.componentConfiguration;
    expect([etcd, ca, tls].map(({ secretRef }) => secretRef.name)).to.deep.equal([
      "own-etcd-client",
      "own-serving",
      "own-serving",
    ]);

    expect(written.secrets).to.have.length(3);
    const script = [`mkdir ${path("secrets")}`, ...written.secrets.map(({ command }) => command)].join("\n");
    execFileSync("sh", ["-ec", script], {
      env: { PATH: `${dirname(process.env.BED_KUBECTL)}:${process.env.PATH}`, HOME: path("") },
    });
    const plan = await json("plan");
    const { gone, come } = changedIn(plan);
    expect(flagNames(gone), "files in another folder, and gates in another order").to.have.members([
      "etcd-cafile",
      "etcd-certfile",
      "etcd-keyfile",
      "tls-cert-file",
      "tls-private-key-file",
      "feature-gates",
    ]);
    expect(come).to.include("--feature-gates=CloudProfileCapabilities=false,InPlaceNodeUpdates=true");
    expect(gone.filter((one) => !one.startsWith("--"))).to.deep.equal([]);
    const changed = plan.changes.flatMap(({ ref, fields }) =>
      fields.map((field) => `${ref.kind}/${ref.name} ${field.path}`),
    );
    const kept =
      /replicas|apiserver spec\.minReady|example\.test|\]\.(env|image|resources)|tolerations|PullSecrets|scratch|tokens\]\.projected\.sources|apiserver\]\.\w+Probe\.(period|failure)/;
    expect(changed.filter((line) => line.startsWith("Deployment") && kept.test(line))).to.deep.equal([]);
    expect(changed.filter((line) => /^Secret.*(encryption|signing).* data/.test(line))).to.deep.equal([]);

    // A kubeconfig from a file is written anew, so it is compared by its meaning.
    const rendered = await json("render", "--show-secrets");
    for (const name of ["gardener-audit-webhook-config", "gardener-apiserver-admission-kubeconfig"]) {
      const [[key, live]] = Object.entries(await runtime.secretData(`garden/${name}`));
      const { data } = rendered.runtime.find(({ metadata }) => metadata.name === name);
      expect(load(atob(data[key]))).to.deep.equal(load(live));
    }
  });

  it("names what it cannot carry over, and writes imports that plan accepts", async () => {
    await change("Deployment", "gardener-apiserver", ({ spec }) => {
      const { containers } = spec.template.spec;
      containers[0].args.push("--delete-collection-workers", "4");
      return { spec: { template: { spec: { containers, dnsConfig: { searches: ["example.test"] } } } } };
    });
    await change("ConfigMap", "gardener-scheduler-configmap", ({ data }) => ({
      data: { "schedulerconfiguration.yaml": `${data["schedulerconfiguration.yaml"]}fromAFork: 7\n` },
    }));
    const { run, text } = commands(virtual);
    const { code, stdout } = await run("init", "--from-cluster");
    expect(stdout.split("Cannot be carried over:\n")[1]?.split("\n\n")[0].split("\n"), stdout).to.have.members([
      "  Deployment/garden/gardener-apiserver: --delete-collection-workers: 4 is removed",
      '  Deployment/garden/gardener-apiserver: spec.template.spec.dnsConfig.searches: ["example.test"] is removed',
      "  ConfigMap/garden/gardener-scheduler-configmap: fromAFork: 7 is removed",
    ]);
    expect(stdout).to.include("config.fromAFork: is not a known field").and.not.include("the plan failed");
    expect(text()).not.to.include("fromAFork");
    expect(code).to.equal(3);
  });

  it("keeps projected tokens and their users, and an admission controller that is off", async () => {
    await runtime.delete("Deployment", "garden/gardener-admission-controller");
    const token = { path: "token", audience: "garden", expirationSeconds: 3600 };
    const mountPath = "/var/run/secrets/projected/serviceaccount";
    for (const role of ["apiserver", "controller-manager", "scheduler"]) {
      const kubeconfig = kubeconfigText({
        name: "garden",
        server: garden.server,
        user: { tokenFile: `${mountPath}/token` },
      });
      await runtime.patch("Secret", `garden/gardener-${role}-kubeconfig`, { stringData: { kubeconfig } });
      await garden.patch("ClusterRoleBinding", `gardener.cloud:system:${role}`, {
        subjects: [{ kind: "User", name: `runtime:${role}` }],
      });
      await change("Deployment", `gardener-${role}`, ({ spec: { template } }) => {
        template.spec.volumes.push({
          name: "service-account-token",
          projected: { sources: [{ serviceAccountToken: token }] },
        });
        template.spec.containers[0].volumeMounts.push({ name: "service-account-token", mountPath });
        return { spec: { template: { spec: { ...template.spec, serviceAccountName: `own-${role}` } } } };
      });
    }
    const { json, text } = commands(virtual);
    const { problem, advice } = await json("init", "--from-cluster");
    expect(problem).to.equal(undefined);
    expect(advice.join()).to.include("now trust another").and.not.include("new tokens");
    const imports = load(text());
    expect(imports.virtualGarden.credentials).to.deep.equal({
      type: "projectedToken",
      audience: "garden",
      expirationSeconds: 3600,
      apiServer: { user: "runtime:apiserver" },
      controllerManager: { user: "runtime:controller-manager" },
      scheduler: { user: "runtime:scheduler" },
    });
    expect(imports.gardenerScheduler.deploymentConfiguration)
      .to.include({ serviceAccountName: "own-scheduler" })
      .and.not.have.property("additionalVolumes");
    expect(imports.gardenerAdmissionController).to.deep.equal({ enabled: false });
  });

  it("writes nothing without the virtual garden, or for another version than the running one", async () => {
    for (const [topology, args, message] of [
      [single, [], "Name the virtual garden with --garden-kubeconfig"],
      [virtual, ["--version", "v1.149.3"], "the API server runs v1.141.6"],
    ]) {
      const { run, path } = commands(topology);
      expect((await run("init", "--from-cluster", ...args)).stderr).to.include(message);
      expect(existsSync(path("imports.yaml"))).to.equal(false);
    }
  });
});
