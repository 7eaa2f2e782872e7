import { expect } from "chai";
import { catalogOf, clusterIdOf, describeRivals, parseTarget, resolveTarget } from "../../../src/backup-agent/index.ts";
import { compareWithSurvivor } from "../../../src/backup-agent/rules/survivor.ts";
import { listingOf } from "../../../src/landscape/backups/listing.ts";
import { at, chain, changes, hourly, snapshot } from "./files.ts";

const catalog = (files) => catalogOf(files, at(100));
const resolve = (files, text) => resolveTarget(catalog(files), parseTarget(text)).point;

describe("a store that two gardens with the same keys have written to", () => {
  const original = hourly(1, 10);
  const stores = {
    "a drill that has ended": [...original, snapshot(2, 5000, 3.2), changes(2, 5001, 5010, 4)],
    "a drill that has outlived the original": [...original, snapshot(2, 5000, 3.2), changes(2, 5001, 5010, 20)],
    "snapshots alone": [snapshot(1, 50, 1), snapshot(2, 5000, 3.2), snapshot(1, 950, 9)],
  };

  for (const [title, files] of Object.entries(stores)) {
    it(`has no latest point after ${title}, and names both chains`, () => {
      for (const text of ["latest", "latest.db", at(3.5), at(8)]) {
        expect(() => resolve(files, text), text).to.throw(new RegExp(`Two gardens.*${chain(1)}.*${chain(2)}`));
      }
      const { result, latest, warnings } = listingOf("store", catalog(files));
      expect([result, latest, warnings]).to.deep.equal(["incomplete", undefined, [describeRivals(catalog(files))]]);
    });

    it(`gives a snapshot, a revision or an earlier time after ${title}`, () => {
      for (const text of [snapshot(1, 950, 9).name, "950", at(1)])
        expect(resolve(files, text).chain).to.equal(chain(1));
      expect(resolve(files, "5000").chain).to.equal(chain(2));
    });

    it(`has a latest point again once the files of ${title} are moved away`, () => {
      const left = files.filter(({ name }) => !name.includes(chain(2)));
      expect(resolve(left, "latest").chain).to.equal(chain(1));
    });

    it(`does not replace the original's surviving member after ${title}`, () => {
      const view = (revision) => compareWithSurvivor(catalog(files), { clusterId: clusterIdOf(chain(1)), revision });
      expect(view(1000)).to.deep.equal({ chain: chain(1) });
      expect(view(900).newer.chain).to.equal(chain(1));
    });
  }

  it("has a latest point after a further restore, and still refuses the times that both gardens have", () => {
    const files = [...stores["a drill that has ended"], snapshot(3, 9000, 11)];
    expect(resolve(files, "latest").chain).to.equal(chain(3));
    expect(() => resolve(files, at(3.5))).to.throw("Two gardens");
  });

  for (const [title, files] of [
    ["a restore", [...original, snapshot(2, 5000, 9.6)]],
    ["a restore in a cluster whose clock is four minutes behind", [...original, snapshot(2, 5000, 9.5 - 4 / 60)]],
    [
      "a snapshot from before a restore",
      [...original, snapshot(1, 1001, 12, { beforeRestore: true }), snapshot(2, 5000, 11)],
    ],
  ]) {
    it(`is not seen in ${title}`, () => {
      expect(describeRivals(catalog(files))).to.equal(undefined);
      const survivor = { clusterId: clusterIdOf(chain(1)), revision: 9000 };
      expect(compareWithSurvivor(catalog(files), survivor).newer.chain).to.equal(chain(2));
    });
  }
});
