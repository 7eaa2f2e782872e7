import { expect } from "chai";
import { renameSync } from "node:fs";
import { runtime } from "../bed/index.ts";
import { killsAtEveryWrite } from "../bed/kill-points.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import { killUntilDone, storedGarden } from "../node/virtual-garden/kills.ts";
import {
  claimOf,
  describeGarden,
  gardenOf,
  landscape,
  member,
  membersOf,
  notesIn,
  putNote,
  QUIET_SCHEDULE,
} from "../node/virtual-garden/landscape.ts";
import { codeIn, failWithNothingStopped, foldersOn, restoreJobs, volumeOf } from "../node/virtual-garden/restores.ts";
import { reportAsAccount } from "./effects.ts";

const backup = { persistentVolumeClaim: "garden-backups", schedule: QUIET_SCHEDULE };
const three = (etcd) => ({ virtualGarden: { etcd: { replicas: 3, ...etcd } } });
const podKey = (ordinal) => `garden/${member(ordinal)}`;

async function replacePod(ordinal) {
  const { uid } = (await runtime.get("Pod", podKey(ordinal))).metadata;
  await runtime.delete("Pod", podKey(ordinal));
  await inTime(async () => ((await runtime.get("Pod", podKey(ordinal)))?.metadata.uid ?? uid) !== uid);
}

async function loseClaim(ordinal) {
  await runtime.delete("PersistentVolumeClaim", claimOf(ordinal));
  await replacePod(ordinal);
}

/** A pod that never starts, and that the namespace's policy admits. */
function waitingPod(more) {
  const securityContext = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ["ALL"] },
    seccompProfile: { type: "RuntimeDefault" },
  };
  const containers = [
    { name: "wait", image: "registry.example.test/absent:1", imagePullPolicy: "Never", securityContext },
  ];
  return { restartPolicy: "Never", containers, ...more };
}

describeGarden("restores of an etcd of three members", () => {
  let exports, garden;

  async function expectWhole(notes) {
    const { members } = await membersOf(exports);
    expect(members.filter(({ isLearner }) => !isLearner)).to.have.length(3);
    expect(await notesIn(garden)).to.deep.equal(notes);
    expect(await restoreJobs()).to.deep.equal([]);
  }

  before(async () => {
    ({ exports } = await landscape.succeed(reconcile, three()));
    garden = await gardenOf(exports);
    await putNote(garden, "last");
  });

  const afterLostQuorum = three({ restore: { id: "quorum", until: "latest" } });
  let code;

  /** The claim stays Bound, and its folder can no longer be mounted. */
  async function killDisk(ordinal) {
    const folder = await volumeOf(ordinal);
    renameSync(folder, `${folder}-dead`);
    await replacePod(ordinal);
  }

  async function expectWayOut(text) {
    const { code, stderr } = await landscape.attempt(["reconcile", "--timeout=30s"], three());
    expect(stderr, stderr).to.include(text);
    expect(code).to.equal(4);
    expect((await reportAsAccount("diagnose")).cause.remedy).to.include(text);
  }

  it("names the way out with one dead disk, and with two", async () => {
    await killDisk(0);
    await expectWayOut(`delete pvc/main-virtual-garden-etcd-${member(0)} pod/${member(0)}`);
    await killDisk(1);
    await expectWayOut("groundwork restore --to latest");
  });

  it("finds two dead disks before anything stops, and names their claims", async () => {
    const log = await failWithNothingStopped(afterLostQuorum, `statefulset.kubernetes.io/pod-name=${member(2)}`);
    expect(log).to.include(claimOf(0)).and.include(claimOf(1)).and.not.include(claimOf(2));
    expect(await foldersOn(2)).to.deep.equal(["new.etcd"]);
    code = codeIn(log);
  });

  it("keeps the last member's data without any backup, and starts Gardener before the other members", async () => {
    const { stderr } = await landscape.succeed([...reconcile, "--confirm", code], afterLostQuorum);
    await expectWhole(["last"]);
    expect(stderr.search(/Add the etcd member/)).to.be.above(stderr.lastIndexOf("gardener-apiserver"));
    const { installations } = await reportAsAccount("history");
    expect(installations[0].runs[0].steps.join("\n")).to.match(
      new RegExp(`Restored etcd to .* volume of ${member(2)}`),
    );
    await landscape.succeed("status", afterLostQuorum);
  });

  it("removes a restore's Job that Groundwork 0.2.0 has left", async () => {
    const labels = { app: "virtual-garden", component: "etcd-restore" };
    await runtime.create({
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { name: "virtual-garden-etcd-restore-1", namespace: "garden", labels },
      spec: { template: { spec: waitingPod() } },
    });
    await landscape.succeed(reconcile, three({ backup }));
    expect(await restoreJobs()).to.deep.equal([]);
  });

  // The bed has one node. A pod that repels the restore's pod stands in for two volumes in different zones.
  it("names the way out if no node can mount both the store and a member's volume", async () => {
    const labelSelector = { matchLabels: { "job-name": "virtual-garden-etcd-restore-prepare" } };
    const apart = [{ labelSelector, topologyKey: "kubernetes.io/hostname" }];
    const spec = waitingPod({
      // With a lower priority, the scheduler would evict it.
      priorityClassName: "gardener-controlplane",
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } },
    });
    await runtime.create({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: "other-zone", namespace: "garden" },
      spec,
    });
    const log = await failWithNothingStopped(three({ backup, restore: { id: "zones", snapshot: "latest.db" } }));
    await runtime.delete("Pod", "garden/other-zone");
    expect(log).to.include("different zones").and.include("virtualGarden.etcd.restore.from");
    await inTime(async () => !(await runtime.get("Pod", "garden/other-zone")));
  });

  const killed = `a run that is killed after ${killsAtEveryWrite ? "each write" : "a sample of its writes"}`;

  it(`finishes the restore of ${killed}, without the request once it has begun`, async function () {
    this.timeout(0);
    await landscape.succeed(reconcile, three({ backup }));
    await putNote(garden, "after-the-backup");
    let hasBegun = false;
    let wasReported = false;
    async function imports() {
      const { restoring } = (await storedGarden()).etcd;
      hasBegun ||= restoring !== undefined;
      if (!wasReported && (await runtime.get("StatefulSet", "garden/virtual-garden-etcd-main")).spec.replicas === 0) {
        const { code, stdout } = await landscape.attempt("status", three({ backup }));
        expect([code, stdout.includes("the restore killed is half done")], stdout).to.deep.equal([3, true]);
        expect((await reportAsAccount("diagnose")).cause.detail).to.equal("the restore killed is half done");
        wasReported = true;
      }
      return three({ backup, restore: hasBegun ? undefined : { id: "killed", snapshot: "latest.db" } });
    }
    await killUntilDone(imports, { longestGap: 3, byShape: true });
    expect(wasReported).to.equal(true);
    await expectWhole(["last"]);
    expect((await storedGarden()).etcd.restores.filter((id) => id !== "quorum")).to.deep.equal(["killed"]);
    for (const ordinal of [0, 1, 2])
      expect(await foldersOn(ordinal))
        .to.include("former")
        .and.not.include("pending");
    await landscape.succeed("status", three({ backup }));
  });

  it(`finishes the replacement of a member by ${killed}`, async function () {
    this.timeout(0);
    await loseClaim(1);
    const { writes } = await killUntilDone(three({ backup }), { longestGap: 1 });
    expect(writes).to.include("/member/remove");
    await expectWhole(["last"]);
  });
});
