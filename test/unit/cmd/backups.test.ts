import { execFileSync } from "node:child_process";
import { expect } from "chai";
import picocolors from "picocolors";
import { backupListText } from "../../../cmd/output/backups.ts";
import { confirmedCommand } from "../../../cmd/output/restore.ts";
import { catalogOf, changesName, snapshotName } from "../../../src/backup-agent/index.ts";
import { placeInHistory } from "../../../src/components/gardener/etcd/actions/situation.ts";
import { listingOf } from "../../../src/landscape/backups/listing.ts";
import { nothingToRestore } from "../../../src/landscape/backups/restore-text.ts";
import { groundwork } from "../../bed/groundwork.ts";

const chain = "1-8e9e05c52164694d";
const timeAt = (hour) => new Date(Date.UTC(2027, 0, 1) + hour * 3_600_000).toISOString();

describe("the flags of backup and restore", () => {
  for (const [args, message] of [
    [["backup"], /now.*\n[^]*list[^]*verify/],
    [["backup", "nwo"], /unknown command 'nwo'/],
    [["backup", "now", "--to", "latest"], /unknown option '--to'/],
    [["backup", "list", "--from", "bucket/rescue"], /--from: must be an rclone path/],
    [["backup", "verify", "--to", "2027-02-30T10:00:00Z"], /--to: .* does not exist/],
    [["restore"], /Say what to restore with --to/],
    [["restore", "latest"], /too many arguments/],
    [["restore", "--to", ""], /--to: is empty; give a value/],
    [["restore", "--to", "2027-01-05 09:30"], /--to: .* has no zone/],
  ]) {
    it(`exit 2 for ${JSON.stringify(args)}, before any input is read`, async () => {
      const { code, stderr } = await groundwork(args);
      expect(stderr).to.match(message);
      expect(code).to.equal(2);
    });
  }

  it("come back in a command that a shell reads as it was typed", () => {
    const args = ["restore", "--to", "2027-01-05 09:30Z", "--imports", "it's $HOME; `id` *.yaml", "--from", ""];
    const command = confirmedCommand(args, "loss-0123456789ab");
    const words = execFileSync("sh", ["-c", `printf '%s\\n' ${command}`], { encoding: "utf8" });
    expect(words.split("\n").slice(0, -1)).to.deep.equal(["groundwork", ...args, "--confirm", "loss-0123456789ab"]);
  });
});

describe("the list of backups", () => {
  const snapshot = (hour) => snapshotName({ chain, revision: 100 * (hour + 1), time: timeAt(hour) }, { sealed: true });
  const changes = (hour) =>
    changesName({ chain, first: 100 * hour + 101, last: 100 * hour + 200, time: timeAt(hour + 1), digest: "ab" }, true);
  const hours = Array.from({ length: 170 }, (_, hour) => hour);
  const listed = (names) => {
    const files = names.map((name) => ({ name, bytes: 2 ** 20, modified: timeAt(0) }));
    return listingOf("store:bucket", catalogOf(files, timeAt(170.5)));
  };
  const linesOf = (report, all = false) => backupListText(report, picocolors.createColors(false), all).split("\n");
  const withGap = listed([...hours.map(snapshot), ...hours.filter((hour) => hour !== 50).map(changes)]);

  it("names each span and each gap", () => {
    const times = (...points) => points.map(({ time }) => time);
    expect(withGap.spans.map(({ from, to }) => times(from, to))).to.deep.equal([
      [timeAt(0), timeAt(50)],
      [timeAt(51), timeAt(170)],
    ]);
    expect(withGap.gaps.map(({ after, until }) => times(after, until))).to.deep.equal([[timeAt(50), timeAt(51)]]);
    expect(withGap.result).to.equal("listed");
  });

  it("fits a week on one screen, and shows every snapshot with --all", () => {
    const lines = linesOf(withGap);
    expect(lines.length).to.be.below(24);
    expect(lines.join("\n")).to.include(snapshot(0)).and.include(snapshot(169)).and.include("(161 more: --all)");
    expect(lines.find((line) => line.includes("gap"))).to.match(new RegExp(`^${timeAt(50)} +${timeAt(51)}`));
    expect(lines.at(-1)).to.equal(`The latest point is revision 17100 of ${timeAt(170)}, 30 min ago.`);
    expect(linesOf(withGap, true).filter((line) => line.includes(".db.gz.age"))).to.have.length(170);
  });

  it("shows no gaps between the snapshots of a garden that ships no changes", () => {
    expect(listed(hours.map(snapshot))).to.deep.include({ result: "listed", spans: [], gaps: [] });
  });

  it("is incomplete if a missing file cuts the latest changes off", () => {
    const report = listed([snapshot(0), changes(0), changes(2)]);
    expect(report).to.include({ result: "incomplete" }).and.not.have.property("latest");
    expect(linesOf(report).at(-1)).to.include("latest cannot be restored");
  });
});

describe("a request of the command restore", () => {
  const now = new Date(timeAt(48));
  const last = { id: "mine-2", at: timeAt(47) };
  const after = { finished: ["imported", "mine-2"], last, serves: true };
  const fresh = (id) => ({ id, isBegun: false, made: undefined });
  const resumed = { id: "mine-2", isBegun: true, made: undefined };

  for (const [title, history, expected] of [
    ["is new in an empty cluster", { finished: [], serves: false }, fresh("mine-1")],
    ["goes on after a kill before the swap", { finished: ["imported"], inProgress: last, serves: false }, resumed],
    ["goes on after a kill before Gardener runs", { ...after, inProgress: last }, resumed],
    ["is made, once the garden serves", after, { ...fresh("mine-3"), made: { ...last, isRecent: true } }],
    [
      "was made too long ago to be the same job",
      { ...after, last: { ...last, at: timeAt(23) } },
      { ...fresh("mine-3"), made: { id: "mine-2", at: timeAt(23), isRecent: false } },
    ],
    ["is new after the quorum is lost again", { ...after, serves: false }, fresh("mine-3")],
    ["is new after another restore", { ...after, finished: [...after.finished, "other-3"] }, fresh("mine-4")],
    ["is new beside another that is half done", { ...after, inProgress: { id: "other-3" } }, fresh("mine-4")],
    ["is new after the restore of a lost cluster", { ...after, last: { ...last, id: "lost-2" } }, fresh("mine-3")],
  ]) {
    it(title, () => expect(placeInHistory("mine-", { ...history, now })).to.deep.equal(expected));
  }

  const healthy = { request: { target: { kind: "latest" } }, present: { kind: "serving", revision: 500 } };
  for (const [title, situation, revision, isNeedless] of [
    ["etcd is ahead of the store", healthy, 499, true],
    ["etcd is level with the store", healthy, 500, true],
    ["the store has only snapshots of 0.2.0", healthy, undefined, true],
    ["the store is ahead of etcd", healthy, 501, false],
    ["etcd's data is damaged", { ...healthy, isDamaged: true }, 499, false],
    ["the restore has begun", { ...healthy, isBegun: true }, 499, false],
    ["etcd has no quorum", { ...healthy, present: { kind: "no-quorum" } }, 499, false],
  ]) {
    it(`for latest has ${isNeedless ? "nothing" : "something"} to restore if ${title}`, () => {
      expect(nothingToRestore(situation, { revision, time: timeAt(0) }) !== undefined).to.equal(isNeedless);
    });
  }
});
