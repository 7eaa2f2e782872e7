import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
import { gardenerDescriptor, topologies } from "../bed/gardener/index.ts";
import { expectServing } from "../bed/gardener/installation.ts";
import { etcd, reset, runtime } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { applyExample, example } from "../cluster/running/examples.ts";
import { expectClustersMatch } from "../cluster/day-two/views.ts";
import { brisk, loadGardener, loadGroundwork, logOf, programs } from "./bed/index.ts";
import { inTime, isReady, livePods, PATIENCE } from "./scenario.ts";

const topology = topologies.find(({ virtual }) => !virtual);

function putInput(more = {}) {
  const here = { gardenerAPIServer: { componentConfiguration: { etcd } } };
  return runtime.putSecret("groundwork/groundwork-input", {
    "imports.yaml": JSON.stringify(merged(load(example("imports.yaml")), here, brisk, more)),
    "component-descriptor.yaml": JSON.stringify(gardenerDescriptor()),
  });
}

/** Waits for a Job to end, which must be with success at its first pod, and gives that pod's log. */
async function logOfJob({ metadata: { name } }) {
  const { status } = await inTime(async () => {
    const job = await runtime.get("Job", `groundwork/${name}`);
    return Boolean(job.status.succeeded || job.status.failed) && job;
  });
  const log = (await Promise.all((await livePods("groundwork", `job-name=${name}`)).map((pod) => logOf(pod)))).join("");
  expect(status.failed, log).to.equal(undefined);
  return log;
}

async function exportsOnClaim() {
  const { volumeName } = (await runtime.get("PersistentVolumeClaim", "groundwork/groundwork-exports")).spec;
  const folder = (await runtime.get("PersistentVolume", volumeName)).spec.local.path;
  expect(readdirSync(folder)).to.deep.equal(["exports.yaml"]);
  expect(statSync(join(folder, "exports.yaml")).mode & 0o777).to.equal(0o600);
  return load(readFileSync(join(folder, "exports.yaml"), "utf8"));
}

describe(`the examples for Kubernetes under their own account, with ${programs}`, function () {
  this.timeout(PATIENCE);
  this.bail(true);

  before(async () => {
    await reset();
    await loadGardener();
    await loadGroundwork();
    for (const name of ["runtime-rbac", "garden-rbac", "exports-claim"]) await applyExample(runtime, `${name}.yaml`);
    await runtime.namespace("groundwork", { "pod-security.kubernetes.io/enforce": "restricted" });
    await putInput();
  });

  it("install from the Job, which leaves the exports on the claim", async () => {
    await logOfJob(await runtime.create(load(example("job.yaml"))));
    await expectServing(topology);
    await expectClustersMatch(topology, await exportsOnClaim());
  });

  it("repair drift from the CronJob", async () => {
    await runtime.delete("Service", "garden/gardener-scheduler");
    await applyExample(runtime, "cronjob.yaml");
    // A night that seems to have been missed is caught up on at once, which spares the wait for a full minute.
    await runtime.patch("CronJob", "groundwork/groundwork", { spec: { schedule: "* * * * *", suspend: true } });
    await runtime.status("CronJob", "groundwork/groundwork", { lastScheduleTime: new Date(Date.now() - 120_000) });
    await runtime.patch("CronJob", "groundwork/groundwork", { spec: { suspend: false } });
    const scheduled = async () =>
      (await runtime.list("Job", { namespace: "groundwork" })).filter(({ metadata }) => metadata.ownerReferences);
    const job = await inTime(async () => (await scheduled())[0]);
    await runtime.patch("CronJob", "groundwork/groundwork", { spec: { suspend: true } });

    expect(await logOfJob(job)).to.include("Service/garden/gardener-scheduler created");
    await expectClustersMatch(topology, await exportsOnClaim());
  });

  it("repair drift and follow the input from watch, with no restart", async () => {
    await applyExample(runtime, "watch-rbac.yaml");
    await applyExample(runtime, "watch.yaml");
    const watcher = async () => (await livePods("groundwork", "app=groundwork"))[0];
    const pod = await inTime(async () => isReady(await watcher()) && watcher());

    await runtime.delete("Service", "garden/gardener-scheduler");
    await inTime(async () => Boolean(await runtime.get("Service", "garden/gardener-scheduler")));
    await putInput({ gardenerScheduler: { deploymentConfiguration: { podLabels: { changed: "yes" } } } });
    await inTime(async () => (await livePods("garden", "role=scheduler,changed=yes")).some(isReady));

    const metrics = await (await fetch(`http://${pod.status.podIP}:8080/metrics`)).text();
    expect(metrics).to.match(/^groundwork_repaired_objects_total\S* [1-9]/m);
    expect(await logOf(pod)).not.to.match(/forbidden|EROFS/i);
    expect((await watcher()).status.containerStatuses[0].restartCount).to.equal(0);
  });
});
