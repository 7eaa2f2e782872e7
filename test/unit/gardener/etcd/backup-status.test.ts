import { expect } from "chai";
import { backupMetrics } from "../../../../cmd/output/prometheus.ts";
import { lastRunOf } from "../../../../src/components/gardener/etcd/backup/observe.ts";
import { backupChecks, backupWarnings } from "../../../../src/components/gardener/etcd/backup/status.ts";
import { judge } from "../../../../src/operation/model/evidence.ts";

const NOW = new Date("2027-01-05T12:00:30Z");
const ago = (seconds) => new Date(NOW.getTime() - seconds * 1000);
const MIB = 2 ** 20;
const HOUR = 3600;

const settings = JSON.stringify({ persistentVolumeClaim: "store", retention: "168h" });
const backup = {
  metadata: { annotations: { "groundwork/backup": settings } },
  spec: { schedule: "0 * * * *" },
  status: { lastSuccessfulTime: ago(20) },
};
const claim = { metadata: { creationTimestamp: ago(100 * HOUR) } };
const verification = (age, status) => ({
  metadata: { creationTimestamp: ago(age) },
  spec: { schedule: "40 4 * * *" },
  status,
});
const shipping = (lag, more) => ({
  since: ago(HOUR),
  // The pod's clock is a day ahead.
  status: { now: ago(-24 * HOUR).toISOString(), caughtUpAt: ago(lag - 24 * HOUR).toISOString(), ...more },
});
const took = (mib, free, more) => ({
  at: ago(20),
  result: { snapshot: { bytes: mib * MIB }, room: { freeBytes: free * MIB, totalBytes: 1000 * MIB }, ...more },
});
const point = (revision, age) => ({ chain: "1-a", revision, time: ago(age).toISOString() });
const gapAt = (age) => ({ after: point(5, age + 600), until: point(9, age), cause: "etcd has compacted" });

const healthy = {
  secrets: { "virtual-garden-etcd-shipper": {} },
  claim,
  lastBackup: took(1, 900),
  shipper: shipping(3),
  verification: verification(60),
};
const checksOf = (live) =>
  backupChecks({ continuous: true, verified: true }, backup, { ...healthy, ...live }, NOW).map((check) => ({
    ...check,
    readiness: judge(check, NOW),
  }));

describe("the verdict on the backups", () => {
  const verified = verification(99 * HOUR, { lastSuccessfulTime: ago(7 * HOUR) });
  const cases = [
    ["all is well", {}, undefined],
    ["a short trouble of the store", { shipper: shipping(120, { problem: "no answer" }) }, undefined],
    [
      "a long one",
      { shipper: shipping(121, { problem: "no answer" }) },
      /^failed: the store is 121 s behind.*no answer/,
    ],
    ["a shipper that is yet to come", { shipper: {}, secrets: {} }, /^waiting: it has no pod/],
    ["one that has gone", { shipper: {} }, /^failed: it has no pod/],
    ["a shipper that has just started", { shipper: { since: ago(5), status: {} } }, /^waiting: it has not stored/],
    ["one that never stores", { shipper: { since: ago(HOUR), status: { problem: "denied" } } }, /^failed: .*denied/],
    ["one that does not answer", { shipper: { since: ago(HOUR), silence: "no answer" } }, /^failed: no answer/],
    ["a good verification", { verification: verified }, undefined],
    [
      "a failed one",
      { verification: verified, lastVerification: { at: ago(60), failure: "a key is missing" } },
      /^failed: the last verification has failed \(a key is missing\)/,
    ],
    [
      "a failure before the last success",
      { verification: verified, lastVerification: { at: ago(30 * HOUR), failure: "x" } },
      undefined,
    ],
    [
      "a verification that never runs",
      { verification: verification(26 * HOUR) },
      /^waiting: .*has verified no backup yet.*26 h old/,
    ],
    ["no verification", { verification: undefined }, /^waiting: it does not exist/],
    [
      "a failed backup",
      { lastBackup: { at: ago(5), failure: "denied" } },
      /^failed: the last backup has failed \(denied\)/,
    ],
    ["a claim that is gone", { claim: undefined }, /^failed: it is being deleted or lost/],
    [
      "a claim that was made anew",
      { claim: { metadata: { creationTimestamp: ago(5) } } },
      /^failed: .*holds no snapshot/,
    ],
    ["a full claim", { lastBackup: took(100, 199) }, /^failed: it is nearly full: 199 MiB of 1000 MiB/],
  ];
  for (const [title, live, trouble] of cases) {
    it(`with ${title}: ${trouble ?? "ready"}`, () => {
      const found = checksOf(live).flatMap(({ readiness: { state, reason } }) => (reason ? `${state}: ${reason}` : []));
      expect(found).to.have.length(trouble ? 1 : 0);
      if (trouble) expect(found[0]).to.match(trouble);
    });
  }

  const warnings = [
    ["all is well", {}, undefined],
    ["a gap", { shipper: shipping(3, { gap: gapAt(HOUR) }) }, "cannot be restored (etcd has compacted)"],
    ["an old gap", { shipper: shipping(3, { gap: gapAt(25 * HOUR) }) }, undefined],
    ["a claim that is too small for the retention", { lastBackup: took(6, 900) }, "needs 1020 MiB for 170 snapshots"],
    ["a store that was emptied", { lastBackup: took(1, 900, { foundSnapshots: 0 }) }, "found the store empty"],
    [
      "a store's first snapshot",
      { lastBackup: { ...took(1, 900, { foundSnapshots: 0 }), job: "virtual-garden-etcd-backup-now" } },
      undefined,
    ],
    ["a warning of the agent", { lastBackup: took(1, 900, { warnings: ["Not pruned."] }) }, "Not pruned."],
  ];
  for (const [title, live, text] of warnings) {
    it(`has ${text ? "a" : "no"} warning for ${title}`, () => {
      const found = backupWarnings(backup, { ...healthy, ...live }, NOW);
      expect(found).to.have.length(text ? 1 : 0);
      if (text) expect(found[0]).to.include(text);
    });
  }

  it("gives Prometheus its figures, and none that it does not know", () => {
    const figures = (live) =>
      Object.fromEntries(backupMetrics(checksOf(live)).map(({ name, samples }) => [name, samples[0]?.value]));
    expect(figures({ verification: verified })).to.include({
      backup_lag_seconds: 3,
      backup_verification_ok: true,
      last_verification_timestamp_seconds: ago(7 * HOUR).getTime() / 1000,
      backup_store_free_bytes: 900 * MIB,
      backup_store_size_bytes: 1000 * MIB,
    });
    expect(figures({ shipper: {}, verification: undefined, lastBackup: undefined })).to.include({
      backup_lag_seconds: undefined,
      backup_verification_ok: false,
      last_verification_timestamp_seconds: 0,
      backup_store_free_bytes: undefined,
    });
  });
});

describe("the last run of a CronJob", () => {
  const pod = (age, phase, terminated, conditions) => ({
    metadata: { creationTimestamp: ago(age), labels: { component: "etcd-backup" } },
    status: { phase, conditions, containerStatuses: [{ name: "agent", state: { terminated } }] },
  });
  const good = pod(HOUR, "Succeeded", { message: '{"result":{"pruned":1}}\n' });
  const cases = [
    ["a running pod", pod(5, "Running"), { result: { pruned: 1 } }],
    ["an evicted one", pod(5, "Failed", {}, [{ type: "DisruptionTarget", status: "True" }]), { result: { pruned: 1 } }],
    ["a failure", pod(5, "Failed", { message: '{"failure":{"message":"denied"}}' }), { failure: "denied" }],
    [
      "a killed pod",
      pod(5, "Failed", { reason: "OOMKilled" }),
      { failure: "the container agent has ended with OOMKilled" },
    ],
  ];
  for (const [title, newer, expected] of cases)
    it(`after ${title} is ${JSON.stringify(expected)}`, () =>
      expect(lastRunOf([good, newer], "backup")).to.deep.include(expected));
});
