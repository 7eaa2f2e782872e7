import { expect } from "chai";
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail, newFolder, stopAll, succeed } from "../bed/index.ts";

const NO_STORE = { path: "" };
const DB = "member/snap/db";

/** Each folder gets a database with that text, or stays empty for `null`. Earlier folders are older. */
function volumeWith(folders) {
  const volume = newFolder();
  for (const [index, [name, text]] of Object.entries(folders).entries()) {
    mkdirSync(join(volume, name, text === null ? "" : "member/snap"), { recursive: true });
    if (text === null) continue;
    writeFileSync(join(volume, name, DB), text);
    utimesSync(join(volume, name, DB), 1000 + index, 1000 + index);
  }
  return volume;
}

function contentsOf(volume) {
  const textIn = (name) =>
    readdirSync(join(volume, name)).length > 0 ? readFileSync(join(volume, name, DB), "utf8") : null;
  return Object.fromEntries(readdirSync(volume).map((name) => [name, textIn(name)]));
}

const swap = (volume, more) =>
  succeed("swap", NO_STORE, { volume, token: "a", installs: true, keptBytes: 100, ...more });

describe("a member's volume in a restore", () => {
  afterEach(stopAll);

  const moments = {
    "its start": { "new.etcd": "old", "pending-a/data": "restored" },
    "the first move": { "former-a": "old", "pending-a/data": "restored" },
    "the second move": { "former-a": "old", "new.etcd": "restored", "pending-a": null },
    "its end": { "former-a": "old", "new.etcd": "restored" },
  };
  for (const [moment, folders] of Object.entries(moments)) {
    it(`ends with the prepared data after a swap that was killed at ${moment}`, async () => {
      const volume = volumeWith(folders);
      expect(await swap(volume)).to.deep.equal({ swapped: true });
      expect(contentsOf(volume)).to.deep.equal({ "former-a": "old", "new.etcd": "restored" });
    });
  }

  it("keeps the data of a member that has joined since the swap", async () => {
    const volume = volumeWith({ "new.etcd": "old", "pending-a/data": "a survivor's that was not the newest" });
    await swap(volume, { installs: false });
    expect(contentsOf(volume)).to.deep.equal({ "former-a": "old" });
    mkdirSync(join(volume, "new.etcd/member/snap"), { recursive: true });
    writeFileSync(join(volume, "new.etcd", DB), "later");
    await swap(volume, { installs: false });
    expect(contentsOf(volume)).to.deep.equal({ "former-a": "old", "new.etcd": "later" });
  });

  it("moves nothing on a new volume of the same name, or without the prepared data", async () => {
    for (const folders of [{ "new.etcd": "later" }, { "new.etcd": "old", "pending-a": null }]) {
      const volume = volumeWith(folders);
      expect(await swap(volume)).to.deep.equal({ swapped: false });
      expect(contentsOf(volume)).to.deep.equal(folders);
    }
  });

  it("keeps the newest former data of any size, and older data as far as it fits", async () => {
    const former = { "former-1": "1".repeat(40), "former-2": "2".repeat(40), "new.etcd": "3".repeat(40) };
    const small = volumeWith({ ...former, "pending-a/data": "restored" });
    await swap(small);
    expect(contentsOf(small)).to.have.keys("former-2", "former-a", "new.etcd");
    const large = volumeWith({ ...former, "pending-a/data": "restored" });
    await swap(large, { keptBytes: 10 });
    expect(contentsOf(large)).to.have.keys("former-a", "new.etcd");
  });

  it("loses what unfinished restores have left, also those of 0.2.0, and nothing else", async () => {
    const kept = { "former-x": "former", "new.etcd": "data", "lost+found": null };
    const volume = volumeWith({ ...kept, "pending-b/data": "b", "restored-virtual-garden-etcd-restore-0-x": "c" });
    expect(await succeed("inspect", NO_STORE, { volume, token: "a", keptBytes: 100 })).to.deep.equal({ hasData: true });
    expect(contentsOf(volume)).to.deep.equal({ ...kept, "pending-a": null });
    await succeed("inspect", NO_STORE, { volume, keptBytes: 100 });
    expect(contentsOf(volume)).to.deep.equal(kept);
  });

  it("reports a volume that cannot be used", async () => {
    const { message } = await fail("inspect", NO_STORE, {
      volume: join(newFolder(), "gone"),
      token: "a",
      keptBytes: 1,
    });
    expect(message).to.include("The volume cannot be written");
  });
});
