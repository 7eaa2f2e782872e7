import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { createCa } from "../../bed/certificates.ts";
import { topologies } from "../../bed/gardener/index.ts";
import { podNames, runner } from "../../bed/gardener/installation.ts";
import { eventually, reset, runtime, temporaryFolder, writesDuring } from "../../bed/index.ts";
import { kubectl } from "../connections/kubectl.ts";
import { adjustWorkload, admit } from "./admission.ts";

const gardener = runner(topologies[0]);
const NAME = "gardener-scheduler";
const SCHEDULER = ["Deployment", `garden/${NAME}`];
const SERVICE = ["Service", `garden/${NAME}`];
const HOOKS = ["ValidatingWebhookConfiguration", "gardener-admission-controller"];
const imports = {
  globalMonitoring: { username: "us", password: "ours" },
  gardenerScheduler: { deploymentConfiguration: { tolerations: [{ key: "ours", operator: "Exists" }] } },
};

const scheduler = async () => (await runtime.get(...SCHEDULER)).spec;
const program = ({ template }) => template.spec.containers.find(({ name }) => name === NAME);
const pathToProgram = async () =>
  `/spec/template/spec/containers/${(await scheduler()).template.spec.containers.findIndex(({ name }) => name === NAME)}`;
const add = (target, manager, path, value) => runtime.patch(...target, [{ op: "add", path, value }], { manager });

async function byHand(...args) {
  const file = join(temporaryFolder(), "kubeconfig");
  writeFileSync(file, runtime.adminKubeconfig);
  const { code, stderr } = await kubectl(file, ["-n", "garden", ...args], { KUBE_EDITOR: "sed -i s/50%/0/" });
  expect(code, stderr).to.equal(0);
}

async function expectAtRest() {
  await gardener.succeed("plan", imports);
  let run;
  expect(await writesDuring(async () => (run = await gardener.succeed("reconcile", imports)))).to.deep.equal([]);
  return run;
}

async function autoscale(replicas) {
  const path = `${await runtime.pathOf(...SCHEDULER)}/scale?fieldManager=autoscaler`;
  await runtime.request("PATCH", path, { spec: { replicas } }, { "content-type": "application/merge-patch+json" });
}

describe("on a platform that adjusts our objects", () => {
  let end, installed, platformCa;
  before(async () => {
    await reset();
    platformCa = (await createCa("the platform's")).crt;
    end = await admit(runtime, {
      Deployment: adjustWorkload,
      Service: ({ metadata }) => (metadata.labels.app = "relabelled"),
      PodDisruptionBudget: ({ spec }) => (spec.maxUnavailable = "50%"),
      APIService: ({ spec }) => {
        if (spec.caBundle && !atob(spec.caBundle).includes(platformCa))
          spec.caBundle = btoa(atob(spec.caBundle) + platformCa);
      },
    });
    installed = await gardener.succeed("reconcile", imports);
  });
  after(() => end());

  it("one run says what admission changed, and the next has nothing to do", async () => {
    expect(installed.stderr).to.match(/gardener-scheduler was adjusted by the cluster in .*requests\.cpu/);
    expect(program(await scheduler()).image).to.match(/^mirror\.test/);
    const pods = await podNames();
    await expectAtRest();
    expect(await podNames()).to.have.members(pods);
  });

  it("what controllers add afterwards stays", async () => {
    const path = await pathToProgram();
    await add(SCHEDULER, "reloader", "/spec/template/metadata/annotations/reloaded", "now");
    await add(SCHEDULER, "reloader", `${path}/env/-`, { name: "RELOADED", value: "1" });
    await add(SCHEDULER, "injector", `${path}/volumeMounts/-`, { name: "trust", mountPath: "/etc/three" });
    await add(SCHEDULER, "placer", "/spec/template/spec/tolerations/-", { key: "placed", operator: "Exists" });
    await autoscale(2);
    await add(["ServiceAccount", `garden/${NAME}`], "registry", "/imagePullSecrets", [{ name: "pull" }]);
    await add(["ServiceAccount", `garden/${NAME}`], "registry", "/secrets", [{ name: "pull" }]);
    await add(SERVICE, "balancer", "/spec/externalIPs", ["192.0.2.1"]);
    await add(SERVICE, "balancer", "/spec/ports/-", { name: "health", port: 15021 });
    const selector = { key: "platform.test/system", operator: "DoesNotExist" };
    for (const [index, hook] of (await runtime.get(...HOOKS)).webhooks.entries()) {
      const expressions = [...(hook.namespaceSelector.matchExpressions ?? []), selector];
      await add(HOOKS, "enforcer", `/webhooks/${index}/namespaceSelector/matchExpressions`, expressions);
    }
    await expectAtRest();
  });

  it("a value that a controller sets again after a repair stays, with a warning", async () => {
    const bundle = async () => (await runtime.get(...HOOKS)).webhooks[0].clientConfig.caBundle;
    const ours = await bundle();
    const inject = () => add(HOOKS, "injector", "/webhooks/0/clientConfig/caBundle", btoa(atob(ours) + platformCa));
    await inject();
    await gardener.succeed("reconcile", imports);
    expect(await bundle()).to.equal(ours);
    await inject();
    expect((await expectAtRest()).stderr).to.match(/keeps the webhooks\[.+caBundle of the field manager injector/);
  });

  it("a person's edits are repaired, and what the controllers did is not", async () => {
    const before = await scheduler();
    await byHand("set", "image", `deployment/${NAME}`, "*=registry.test/by-hand:1");
    await byHand("set", "env", `deployment/${NAME}`, "--containers", NAME, "BY_HAND=1");
    await byHand("patch", "service", NAME, "--type=json", '--patch=[{"op":"remove","path":"/spec/selector/role"}]');
    await byHand("scale", "deployment/gardener-controller-manager", "--replicas=3");
    const metadata = { namespace: "garden", name: "global-monitoring" };
    const stringData = { password: "edited" };
    await runtime.apply({ apiVersion: "v1", kind: "Secret", metadata, stringData }, { manager: "kubectl" });
    // A script's port counts as an addition, but has the name of the one that comes back.
    const manager = ["Service", "garden/gardener-controller-manager"];
    const { ports } = (await runtime.get(...manager)).spec;
    await add(manager, "script", "/spec/ports/0/port", 1);
    expect((await gardener.attempt("status", imports)).code).to.equal(3);

    await gardener.succeed("reconcile", imports);
    const after = await scheduler();
    expect(program(after).image).to.equal(program(before).image);
    expect((await runtime.get(...manager)).spec.ports).to.deep.equal(ports);
    expect(program(after).env.map(({ name }) => name)).not.to.include("BY_HAND");
    expect([after.replicas, after.template.metadata.annotations.reloaded]).to.deep.equal([2, "now"]);
    expect(after.template.spec.tolerations).to.deep.equal(before.template.spec.tolerations);
    expect((await runtime.get(...SERVICE)).spec).to.deep.include({
      externalIPs: ["192.0.2.1"],
      selector: { app: "gardener", role: "scheduler" },
    });
    expect((await runtime.get("Deployment", "garden/gardener-controller-manager")).spec.replicas).to.equal(1);
    expect((await runtime.secretData("garden/global-monitoring")).password).to.equal("ours");
    await expectAtRest();
  });

  it("watch wakes for a person's edit, and not for a controller's", async () => {
    const run = gardener.start("watch", imports);
    const reconciles = () => run.stdout.match(/^Reconciled/gm)?.length ?? 0;
    await eventually(() => reconciles() === 1);
    await autoscale(1);
    await add(SCHEDULER, "reloader", "/spec/template/metadata/annotations/reloaded", "later");
    await add(SERVICE, "balancer", "/metadata/annotations/heartbeat", "1");
    await byHand("edit", "poddisruptionbudget", "gardener-admission-controller");
    await eventually(() => reconciles() === 2);
    run.signal("SIGTERM");
    expect((await run.done).stderr.match(/Reconcile, because .*/g)).to.deep.equal([
      "Reconcile, because PodDisruptionBudget/garden/gardener-admission-controller changed",
    ]);
  });

  it("a Secret of ours that another tool has taken in hand is not written", async () => {
    const theirs = { metadata: { annotations: { "sync.example.com/hash": "1" } }, stringData: { password: "theirs" } };
    await runtime.patch("Secret", "garden/global-monitoring", theirs, { manager: "sync" });
    const { code, stderr } = await gardener.attempt("reconcile", imports);
    expect([code, (await runtime.secretData("garden/global-monitoring")).password]).to.deep.equal([1, "theirs"]);
    expect(stderr).to.include("is now kept by the tool that uses its annotation sync.example.com/hash");
  });
});
