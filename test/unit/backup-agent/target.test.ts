import { expect } from "chai";
import { catalogOf, chainOf, formatTarget, parseTarget, resolveTarget } from "../../../src/backup-agent/index.ts";
import { at, chain, changes, file, snapshot } from "./files.ts";

const resolve = (files, text) => resolveTarget(catalogOf(files, at(100)), parseTarget(text));

describe("the text of a restore's target", () => {
  for (const [text, target] of [
    [" latest\r\n", { kind: "latest" }],
    ["latest.db", { kind: "snapshot", name: "latest.db" }],
    ["12.db.gz.age", { kind: "snapshot", name: "12.db.gz.age" }],
    ["4711", { kind: "revision", revision: 4711 }],
    ["2027-01-05T09:30:00Z", { kind: "time", time: "2027-01-05T09:30:00.000Z" }],
    ["2027-01-05 10:30+01:00", { kind: "time", time: "2027-01-05T09:30:00.000Z" }],
    ["2027-01-05t09:30:00.123456z", { kind: "time", time: "2027-01-05T09:30:00.123Z" }],
  ]) {
    it(`reads ${text.trim()}`, () => {
      expect(parseTarget(text)).to.deep.equal(target);
      expect(parseTarget(formatTarget(target))).to.deep.equal(target);
    });
  }

  for (const [text, message] of [
    ["2027-01-05T09:30:00", "has no zone. Write 2027-01-05T09:30:00Z"],
    ["2027-02-30T09:30:00Z", "does not exist"],
    ["2027-01-05T25:30:00Z", "does not exist"],
    ...["", "0", "-3", "1e5", "2027-01-05", "yesterday", "../x.db", "9".repeat(20)].map((one) => [one, "not a point"]),
  ]) {
    it(`refuses "${text}"`, () => {
      expect(() => parseTarget(text))
        .to.throw(message)
        .with.property("code", "target");
    });
  }
});

describe("resolving a restore's target", () => {
  const first = snapshot(1, 10, 1);
  const second = snapshot(1, 25, 2);
  const afterGap = snapshot(1, 50, 5);
  const store = [first, changes(1, 11, 20, 1.5), changes(1, 18, 30, 3), second, afterGap, changes(1, 51, 60, 6)];

  for (const [text, from, replay] of [
    ["latest", afterGap, { after: 50, last: 60 }],
    ["latest.db", afterGap],
    [first.name, first],
    ["10", first],
    ["24", first, { after: 10, last: 24 }],
    ["30", second, { after: 25, last: 30 }],
    [at(1.9), first, { after: 10, last: 30, notAfter: at(1.9) }],
    [at(3), second, { after: 25, last: 30, notAfter: at(3) }],
  ]) {
    it(`starts ${text} at the last snapshot before it`, () => {
      const resolved = resolve(store, text);
      expect(resolved.snapshot.name).to.equal(from.name);
      expect(resolved.replay).to.deep.equal(replay && { chain: chain(1), ...replay });
    });
  }

  const gap = `lies in a gap. The nearest points are ${at(3)} (revision 30) and ${at(5)} (revision 50).`;
  for (const [text, message] of [
    [at(4), gap],
    ["31", gap],
    [at(0), `before the oldest point that can be restored, which is ${at(1)} (revision 10)`],
    ["9", "before the oldest point"],
    [at(7), `after the newest point that can be restored, which is ${at(6)} (revision 60)`],
    ["61", "after the newest point"],
    [at(101), "is in the future"],
    ["other.db", `no snapshot other.db. Its newest snapshots are: ${afterGap.name}`],
  ]) {
    it(`refuses ${text}, and names what there is`, () => expect(() => resolve(store, text)).to.throw(message));
  }

  it("does not pass off the point before a missing file as the latest", () => {
    const holed = [...store, changes(1, 62, 70, 7)];
    expect(() => resolve(holed, "latest")).to.throw(`The last point before the gap is ${at(6)} (revision 60)`);
    expect(() => resolve([...store, changes(2, 5, 6, 7)], "latest")).to.throw("is missing");
    expect(resolve(holed, "60").replay.last).to.equal(60);
    expect(resolve([...holed, snapshot(1, 70, 8)], "latest").point.revision).to.equal(70);
  });

  it("follows two restores to the past", () => {
    const old = [changes(1, 61, 900, 9.5), snapshot(1, 900, 10.05)];
    const restored = [snapshot(2, 20, 10), changes(2, 21, 28, 12), snapshot(3, 12, 14), changes(3, 13, 15, 15)];
    const files = [...store, ...old, ...restored];
    const chainAt = (text) => resolve(files, text).point.chain;
    expect(["latest", "latest.db", at(14.5), "14"].map(chainAt)).to.deep.equal(Array(4).fill(chain(3)));
    expect([at(9), at(11), "27", "29"].map(chainAt)).to.deep.equal([1, 2, 2, 1].map(chain));
    expect(() => chainAt(at(13))).to.throw("lies in a gap");
    expect(() => chainAt(at(20))).to.throw("after the newest point");
    expect(resolve([...files, snapshot(4, 11, 14.95)], "latest").point.chain).to.equal(chain(4));
    expect(() => resolve([...files, snapshot(4, 11, -999)], "latest")).to.throw("Two gardens");
  });

  it("takes the snapshot from before a restore only by its name", () => {
    const safety = snapshot(1, 99, 9, { beforeRestore: true });
    expect(resolve([first, safety], "latest").snapshot.name).to.equal(first.name);
    expect(resolve([first, safety], "latest.db").snapshot.name).to.equal(first.name);
    expect(resolve([first, safety], safety.name).point.revision).to.equal(99);
  });

  it("takes a snapshot's time also as a listing shows it, without the fraction", () => {
    expect(resolve([first, snapshot(1, 20, 2.0001)], at(2)).point.revision).to.equal(20);
  });

  it("reads a store of Groundwork 0.2.0, and never takes a user's file for the latest", () => {
    const taken = file("virtual-garden-etcd-backup-29000-abcde.db", 2);
    const files = [taken, file("mine.db", 3), file("virtual-garden-etcd-backup-before-restore-abcde.db", 4)];
    expect(resolve([...files, file("latest.db", 2)], "latest").snapshot.name).to.equal("latest.db");
    expect(resolve(files, "latest").snapshot.name).to.equal(taken.name);
    expect(resolve(files, "mine.db").point).to.deep.equal({ time: at(3) });
    expect(resolve([...files, file("latest.db", 9), first], "latest.db").snapshot.name).to.equal(first.name);
    expect(() => resolve(files, at(2.5))).to.throw(`${at(2)} (${taken.name})`);
    expect(() => resolve([file("mine.db")], "latest")).to.throw("no backup. Its newest snapshots are: mine.db");
    expect(() => resolve([], "latest")).to.throw("no snapshot at all");
  });
});

describe("the chain that an etcd writes to", () => {
  const files = [snapshot(1, 10, 1), changes(1, 11, 20, 2), snapshot(2, 5, 3)];
  const id = chain(1).slice(2);
  it("is the one with its cluster id", () =>
    expect(chainOf(files, { clusterId: id, revision: 20 })).to.equal(chain(1)));
  it("is a new one if etcd has gone back", () =>
    expect(chainOf(files, { clusterId: id, revision: 19 })).to.equal(`3-${id}`));
  it("is the first in an empty store", () => expect(chainOf([], { clusterId: id, revision: 1 })).to.equal(chain(1)));
});
