import { expect } from "chai";
import { starter } from "../../../../src/components/gardener/starter.ts";
import { backupOf, chooseBackup } from "../../../../src/components/gardener/etcd/backup/choice.ts";
import { hasUnexportedKeys, withKeysOf } from "../../../../src/components/gardener/keys/exported-keys.ts";
import { checkRestoredOwner } from "../../../../src/components/gardener/keys/restored.ts";
import { foreignStoreReason } from "../../../../src/components/gardener/etcd/backup/owner.ts";
import { describeStore } from "../../../../src/components/gardener/etcd/backup/store.ts";
import { scheduledBackup } from "../../../../src/components/gardener/etcd/backup/jobs.ts";
import { read, target } from "../inputs.ts";

const timing = { schedule: "0 * * * *", retention: "168h" };
const remote = (path, more) => ({ remote: `store:${path}`, secretRef: { name: "store" }, ...timing, ...more });
const claim = (name) => ({ persistentVolumeClaim: name, ...timing });

async function cronJobFor(backup) {
  const base = {
    runtimeCluster: target,
    virtualGarden: { etcd: { backup }, kubeAPIServer: {} },
    gardenerAPIServer: {},
  };
  const { etcd } = (await read({}, { base })).settings;
  const context = { etcd, version: "v3.6.14", owner: "a", keptFiles: [], keys: {} };
  return scheduledBackup(context, etcd.given.backup).cronJob;
}

describe("whose a backup store is", () => {
  const fresh = { owner: "a", exists: false, adopts: false };
  const running = { ...fresh, exists: true };
  const upgraded = { ...running, adopts: true };
  const cases = [
    ["an empty store", [], fresh, undefined],
    ["a user's own files", ["former-etcd.db"], fresh, undefined],
    ["our mark", ["groundwork-owner-a", "latest.db"], running, undefined],
    ["another's mark, for a new garden", ["groundwork-owner-b", "latest.db"], fresh, "restoreFrom"],
    ["another's mark alone", ["groundwork-owner-b"], running, "belongs to another installation"],
    ["another's mark, for a garden of 0.2.0", ["groundwork-owner-b"], upgraded, "belongs to another installation"],
    ["no mark, for a new garden", ["latest.db"], fresh, "restoreFrom"],
    ["no mark and no latest.db", ["virtual-garden-etcd-backup-1-a.db"], fresh, "restoreFrom"],
    ["no mark, for a garden that is new to it", ["latest.db"], running, "file named groundwork-owner-a"],
    ["no mark, for its garden of 0.2.0", ["latest.db"], upgraded, undefined],
  ];
  for (const [title, files, claimant, fault] of cases) {
    it(`with ${title}: ${fault ?? "allowed"}`, () => {
      const found = foreignStoreReason(remote("a"), files, claimant);
      if (fault) expect(found).to.include(fault);
      else expect(found).to.equal(undefined);
    });
  }
});

describe("the exports under restoreFrom", () => {
  const cases = [
    ["older than the state", ["a", "b"], ["a"], true, false],
    ["newer than the state", ["a"], ["a", "b"], true, false],
    ["in an empty cluster", undefined, ["a"], true, false],
    ["of another installation", ["x"], ["a"], false, true],
    ["that 0.2.0 has mixed into the state", ["x", "a"], ["a"], false, false],
    ["that 0.2.0 has mixed into the state, for a restore", ["x", "a"], ["a"], true, true],
  ];
  for (const [title, stored, restored, restoring, isRefused] of cases) {
    it(`${title} are ${isRefused ? "refused" : "taken"}`, () => {
      const origins = { stored: stored && { known: stored }, restored: { known: restored }, live: { secrets: {} } };
      const check = () => checkRestoredOwner(origins, restoring);
      if (isRefused) expect(check).to.throw("another installation");
      else expect(check).to.not.throw();
    });
  }
});

describe("the choice of a backup store", () => {
  const restore = { id: "1", snapshot: "latest.db" };
  const ours = (backup, more) => ({ founded: true, backup, ...more });
  const released = { founded: true };

  async function choose({ backup, restore, scheduled, failing, listsBackup, ...history }) {
    const status = failing ? {} : { lastSuccessfulTime: "2027-01-01T00:00:00Z" };
    const live = { backup: scheduled && { ...(await cronJobFor(scheduled)), status }, listsBackup };
    const etcd = { given: { backup: backup || undefined, restore }, backupOff: backup === false };
    return chooseBackup(etcd, { ...history, live });
  }

  const byDefault = "the claim garden-backups";
  const stores = [
    ["a new garden", {}, byDefault],
    ["a new garden that turns it off", { backup: false }, undefined],
    ["its second run", { stored: ours(claim("garden-backups")) }, byDefault],
    ["a garden that has turned it off before", { stored: ours(false) }, undefined],
    ["a garden of 0.2.0 without backups", { stored: released, listsBackup: false }, undefined],
    ["exports of 0.2.0", { restored: released }, undefined],
  ];
  for (const [title, situation, store] of stores) {
    it(`for ${title} is ${store ?? "none"}, with no loss`, async () => {
      const { backup, losses } = await choose(situation);
      expect(backup && describeStore(backup)).to.equal(store);
      expect(losses).to.deep.equal([]);
    });
  }

  it("is the default one in the imports of init --landscape", () =>
    expect(describeStore(starter.imports({ landscape: true }).virtualGarden.etcd.backup)).to.equal(byDefault));

  const atA = { stored: ours(remote("a")), scheduled: remote("a") };
  const changes = [
    ["a dropped block", atA, "no longer to store:a"],
    ["a dropped block after delete", { stored: ours(remote("a")) }, "no longer to store:a"],
    ["a dropped block in a new cluster", { restored: ours(remote("a")) }, "no longer to store:a"],
    ["a dropped block with an older state", { ...atA, stored: ours(false) }, "no longer to store:a"],
    ["a dropped block in a garden of 0.2.0", { ...atA, stored: released }, "no longer to store:a"],
    ["the same without its CronJob", { stored: released, listsBackup: true }, "has had backups"],
    ["false", { ...atA, backup: false }, "would end"],
    ["the base's claim", { ...atA, backup: claim("base") }, "would go to the claim base"],
    ["another folder", { ...atA, backup: remote("b") }, "would go to store:b"],
    ["a shorter retention", { ...atA, backup: remote("a", { retention: "90m" }) }, "from 168h to 1.5h"],
    ["a longer retention", { ...atA, backup: remote("a", { retention: "720h" }) }, undefined],
    ["a final slash", { ...atA, backup: remote("a/") }, undefined],
    ["another Secret", { ...atA, backup: remote("a", { secretRef: { name: "new" } }) }, undefined],
    ["a corrected store that never worked", { ...atA, failing: true, backup: remote("b") }, undefined],
    ["a remote in place of a claim", { stored: ours(claim("c")), backup: remote("a") }, undefined],
  ];
  for (const [title, situation, loss] of changes) {
    it(`with ${title} needs ${loss ? "a" : "no"} confirmation`, async () => {
      const texts = (await choose(situation)).losses.map(({ text }) => text);
      expect(texts).to.have.length(loss ? 1 : 0);
      if (loss) expect(texts[0]).to.include(loss);
    });
  }

  const unmarked = [
    ["a new garden", {}, false],
    ["a garden of 0.2.0 whose CronJob writes there", { stored: released, scheduled: remote("a") }, true],
    ["one whose CronJob writes elsewhere", { stored: released, scheduled: remote("b"), listsBackup: true }, false],
    [
      "one whose CronJob has another Secret",
      { stored: released, scheduled: remote("a", { secretRef: { name: "b" } }) },
      false,
    ],
    ["one without backups", { stored: released, listsBackup: false }, false],
    ["one in the middle of a restore", { stored: released, listsBackup: true, restore }, true],
    ["one that was deleted", { stored: released }, true],
    ["one that is restored from there", { restored: released, restore }, true],
    ["one that is restored from elsewhere", { restored: released, restore: { ...restore, from: remote("b") } }, false],
    ["one whose restore has begun", { stored: ours(remote("a"), { storeUnmarked: true }) }, true],
    ["the same with another store", { stored: ours(remote("b"), { storeUnmarked: true }) }, false],
    ["a garden that has marked its store", { stored: ours(remote("a")) }, false],
  ];
  for (const [title, situation, adopts] of unmarked) {
    it(`${adopts ? "takes on" : "leaves"} snapshots without a mark for ${title}`, async () =>
      expect((await choose({ backup: remote("a"), ...situation })).adopts).to.equal(adopts));
  }

  it("reads the store of 0.2.0 from the steps of its CronJob", () => {
    const pod = {
      initContainers: [{ name: "prune", command: ["rclone", "delete", "--min-age=3600s", "store:a"] }],
      containers: [{ command: ["rclone", "lsl", "store:a$$(B)$$$$"], envFrom: [{ secretRef: { name: "store" } }] }],
    };
    expect(backupOf({ metadata: {}, spec: { jobTemplate: { spec: { template: { spec: pod } } } } })).to.deep.equal({
      remote: "store:a$(B)$$",
      secretRef: { name: "store" },
      retention: "3600s",
    });
  });

  const all = { sealed: true, continuous: true, verifySchedule: "40 4 * * *" };
  const none = { sealed: false, continuous: false, verifySchedule: false };
  const features = [
    ["a new garden", {}, all],
    ["a new garden that turns them off", { backup: remote("a", none) }, none],
    ["a garden that gets its first backups", { stored: ours(false) }, all],
    ["a garden of 0.2.0", { stored: released, scheduled: remote("a") }, none],
    ["a garden of 0.2.0 after delete", { stored: released }, none],
    ["a garden of 0.2.0 in a new cluster", { restored: released }, none],
    ["a garden that has them off", atA, none],
    ["a forgotten overlay", { stored: ours(remote("a", all)), scheduled: remote("a", all) }, all],
    ["the same with an older state", { stored: released, scheduled: remote("a", all) }, all],
    ["the same in a new cluster", { restored: ours(remote("a", all)) }, all],
    ["a move from a claim", { stored: ours({ ...claim("c"), ...all }) }, all],
    [
      "imports that turn one off",
      { stored: ours(remote("a", all)), backup: remote("a", { sealed: false }) },
      { ...all, sealed: false },
    ],
  ];
  for (const [title, situation, expected] of features) {
    it(`has ${JSON.stringify(expected)} for ${title}`, async () =>
      expect((await choose({ backup: remote("a"), ...situation })).backup).to.include(expected));
  }
});

describe("the keys of the backups", () => {
  const key = (name) => ({ provider: "aescbc", name, secret: Buffer.alloc(32, name).toString("base64") });
  const configuration = (...names) =>
    JSON.stringify({
      apiVersion: "apiserver.config.k8s.io/v1",
      kind: "EncryptionConfiguration",
      resources: [
        {
          resources: ["secrets"],
          providers: [{ aescbc: { keys: names.map((name) => ({ name, secret: key(name).secret })) } }],
        },
      ],
    });
  const first = { encryption: { active: configuration("a"), retired: [] } };
  const rotating = { encryption: { ...first.encryption, change: { target: configuration("b") } } };
  const rotated = { encryption: { active: configuration("b"), retired: [key("a")] } };

  it("count as exported only once exports have held each of them", () => {
    expect(hasUnexportedKeys(first, undefined)).to.equal(true);
    expect(hasUnexportedKeys(first, withKeysOf(first))).to.equal(false);
    expect(hasUnexportedKeys(rotating, withKeysOf(first))).to.equal(true);
    expect(hasUnexportedKeys(rotated, withKeysOf(rotating))).to.equal(false);
  });
});
