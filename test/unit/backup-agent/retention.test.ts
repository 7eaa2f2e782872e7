import { expect } from "chai";
import fc from "fast-check";
import { catalogOf, expiredFiles, resolveTarget } from "../../../src/backup-agent/index.ts";
import { mergedFiles } from "../../../src/backup-agent/rules/retention.ts";
import { snapshotsToThin } from "../../../src/backup-agent/rules/room.ts";
import { at, chain, changes, file, hourly, snapshot } from "./files.ts";

const rules = (hours, keptFiles = []) => ({ retentionSeconds: hours * 3600, keptFiles });
const without = (files, names) => files.filter(({ name }) => !names.includes(name));
const prune = (files, now, ...given) => without(files, expiredFiles(files, rules(...given), Date.parse(at(now))));
const spans = (files) => catalogOf(files, at(0)).spans.map(({ from, to }) => [from.chain, from.revision, to.revision]);

describe("the retention of backups", () => {
  it("prunes a snapshot together with the changes up to the next one", () => {
    expect(prune(hourly(1, 20), 19.5, 10)).to.deep.equal(hourly(1, 20).slice(2 * 8));
  });

  it("keeps the newest five, the marks, the sealed exports and a user's files", () => {
    const others = ["groundwork-owner-a", "groundwork-exports-1-ab.yaml", "mine.db", "latest.db", "chains/notes"];
    const left = prune([...others.map((name) => file(name, -99)), ...hourly(1, 20)], 999, 1);
    expect(left.map(({ name }) => name)).to.include.members(others);
    expect(spans(left)).to.deep.equal([[chain(1), 1550, 2000]]);
  });

  it("keeps a restore's snapshot with its changes, and nothing more as time goes on", () => {
    const files = hourly(1, 30);
    let left = [];
    for (let hour = 0; hour < 30; hour++) {
      left = prune([...left, ...files.slice(2 * hour, 2 * hour + 2)], hour + 0.5, 1, [files[4].name]);
    }
    expect(left).to.deep.equal([files[4], files[5], files[7], ...files.slice(-10)]);
  });

  it("prunes an earlier chain to nothing, but not while its cluster ships on", () => {
    const next = hourly(2, 20, 3);
    expect(spans(prune([...hourly(1, 3), ...next], 23, 10)).map(([name]) => name)).to.deep.equal([chain(2)]);
    expect(prune([...hourly(1, 3), ...next], 23, 10).filter(({ name }) => name.includes(chain(1)))).to.be.empty;
    expect(spans(prune([...hourly(1, 23), ...next], 23, 10))[0]).to.deep.equal([chain(1), 1250, 2300]);
  });

  it("keeps an old snapshot whose changes are young", () => {
    const files = [snapshot(1, 1, 0), changes(1, 2, 9, 22), ...hourly(2, 20, 3)];
    expect(spans(prune(files, 23, 10))[0]).to.deep.equal([chain(1), 1, 9]);
  });

  for (const jump of [24 * 365, 100, -24 * 365]) {
    it(`prunes nothing because the clock has jumped by ${jump} hours`, () => {
      const later = Array.from({ length: 10 }, (_, index) => snapshot(1, 9000 + index, 50 + jump + index));
      const files = [...hourly(1, 50), ...later];
      expect(prune(files, 60 + jump, 72)).to.deep.equal(files);
    });
  }

  it("never loses the latest point or a young revision, and leaves no change that nothing leads to", () => {
    const step = fc.record({ kind: fc.constantFrom(..."ccccsssgr"), size: fc.integer({ min: 1, max: 9 }) });
    const property = fc.property(fc.array(step, { maxLength: 60, size: "max" }), fc.nat(30), (steps, hours) => {
      let files = [snapshot(1, 1, 0)];
      let number = 1;
      let revision = 1;
      for (const [index, { kind, size }] of steps.entries()) {
        const now = index + 1;
        const from = kind === "c" || kind === "s" ? revision : undefined;
        if (kind === "r" && number < 9) number += 1;
        revision += size;
        if (from) files.push(changes(number, from + 1, revision, now));
        if (kind === "c") continue;
        files.push(snapshot(number, from ? revision - 1 : revision, now));

        const before = catalogOf(files, at(now));
        const young = files.filter(({ modified }) => modified >= at(now - hours));
        files = prune(files, now, hours);
        const after = catalogOf(files, at(now));
        expect(resolveTarget(after, { kind: "latest" })).to.deep.equal(resolveTarget(before, { kind: "latest" }));
        expect(after.snapshots.length).to.be.at.least(Math.min(5, before.snapshots.length));
        expect(files).to.include.members(young);
        for (const [, name, last] of files.map((one) => /^chains\/(.*)\/\d+-(\d+)/.exec(one.name)).filter(Boolean)) {
          const isReached = ({ chain, from, to }) => chain === name && from.revision <= last && last <= to.revision;
          expect(after.spans.some(isReached), `${name} ${last}`).to.equal(true);
        }
      }
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it("takes a file for merged only if one other file has all of its revisions", () => {
    const whole = [changes(1, 1, 10, 1), changes(1, 9, 12, 2), changes(2, 2, 3, 3)];
    const parts = [changes(1, 1, 4, 1), changes(1, 5, 10, 1), changes(1, 9, 12, 3)];
    expect(without([...parts, ...whole], mergedFiles([...parts, ...whole]))).to.deep.equal(whole);
  });
});

describe("thinning out a small store", () => {
  const thin = (files, count, now, kept) =>
    snapshotsToThin(files, 10 * count, rules(168, kept), Date.parse(at(now)))?.map(({ name }) => name);

  it("covers most of the retention with a dozen snapshots, closer together the newer they are", () => {
    let files = [];
    for (let hour = 0; hour <= 160; hour++) {
      files = [...without(files, thin(files, files.length - 11, hour)), snapshot(1, hour + 1, hour)];
    }
    const ages = files.map(({ modified }) => (Date.parse(at(160)) - Date.parse(modified)) / 3_600_000).reverse();
    expect(ages.slice(0, 5)).to.deep.equal([0, 1, 2, 3, 4]);
    expect(ages.at(-1)).to.equal(160);
    for (let index = 5; index < 12; index++) expect(ages[index], ages.join()).to.be.at.most(4 * ages[index - 1]);
  });

  it("takes what is past the retention first, and never the newest, a kept file or a user's", () => {
    const files = [
      file("mine.db", -999),
      ...[-500, -400, 1, 2, 3, 4, 5, 6].map((hour) => snapshot(1, 600 + hour, hour)),
    ];
    const kept = [files[1].name];
    expect(thin(files, 1, 7, kept)).to.deep.equal([files[2].name]);
    expect(without(files, thin(files, 6, 7, kept))).to.deep.equal([files[0], files[1], files.at(-1)]);
    expect(thin(files, 7, 7, kept)).to.equal(undefined);
  });
});
