import { expect } from "chai";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statfsSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import {
  base64,
  eventually,
  fail,
  folderStore,
  newKey,
  startAgent,
  startEtcd,
  stopAll,
  succeed,
  tools,
} from "../bed/index.ts";
import {
  BUMP,
  clusterIdOf,
  contentsOf,
  encrypted,
  LATEST,
  newEncryptionKey,
  object,
  prepareRequest,
  saveSnapshot,
  startOn,
  withKeys,
} from "./garden.ts";

const GARDENER = "/registry-gardener/core.gardener.cloud";
const sha256 = (bytes) => createHash("sha256").update(bytes).digest();

describe("verify and prepare, with a snapshot of Groundwork 0.2.0", () => {
  const kubeKey = newEncryptionKey("key1");
  const gardenerKey = newEncryptionKey("key1");
  const keys = withKeys([kubeKey, gardenerKey]);
  const store = folderStore();
  const emptyStore = folderStore();
  let etcd;
  let snapshot;
  let revision;

  function storeWith(bytes) {
    const other = folderStore();
    writeFileSync(join(other.folder, "latest.db"), bytes);
    return other;
  }

  /** Changes the database, and keeps the checksum right. So does a backup of a member whose disk has changed. */
  function storeWithChanged(text, offset, bytes) {
    const database = Buffer.from(snapshot.subarray(0, -32));
    for (let at = database.indexOf(text); at >= 0; at = database.indexOf(text, at + 1))
      database.set(bytes, at + offset);
    return storeWith(Buffer.concat([database, sha256(database)]));
  }

  before(async () => {
    etcd = await startEtcd();
    await etcd.put("/groundwork/restores", "[]");
    await saveSnapshot(etcd, join(emptyStore.folder, "latest.db"));
    for (const name of ["one", "two"]) {
      await etcd.put(`/registry/secrets/default/${name}`, encrypted(object(name), kubeKey));
      await etcd.put(`${GARDENER}/shoots/garden-dev/${name}`, object(name));
    }
    await etcd.put(`${GARDENER}/shootstates/garden-dev/one`, encrypted(object("one"), gardenerKey));
    await etcd.put(`${GARDENER}/seeds/first`, object("first"));
    revision = await etcd.put(`${GARDENER}/projects/dev`, object("a project"));
    await saveSnapshot(etcd, join(store.folder, "latest.db"));
    snapshot = readFileSync(join(store.folder, "latest.db"));
  });
  after(stopAll);

  it("reads and counts every object, and leaves the store and the scratch folder as they were", async () => {
    const agent = startAgent("verify", store, { target: LATEST }, keys);
    const { result } = await agent.report();
    expect(result).to.deep.equal({
      snapshot: { name: "latest.db", sha256: sha256(snapshot).toString("hex") },
      replayedRevisions: 0,
      reached: { revision, time: statSync(join(store.folder, "latest.db")).mtime.toISOString() },
      counts: { objects: 7, encrypted: 3, shoots: 2, seeds: 1, projects: 1 },
      warnings: [],
    });
    expect(readdirSync(store.folder)).to.deep.equal(["latest.db"]);
    expect(readdirSync(agent.folders.scratch)).to.be.empty;
  });

  it("makes the folder of a new cluster with the same data, also after a kill", async () => {
    const request = await prepareRequest();
    const killed = startAgent("prepare", store, request, keys);
    await eventually(() => killed.log.includes("Fetching"));
    await killed.kill();
    // What a kill during the last step leaves, and the folder of an earlier attempt.
    mkdirSync(`${request.into}.partial-left/new`, { recursive: true });
    mkdirSync(join(request.into, "stale"), { recursive: true });

    await succeed("prepare", store, request, keys);
    expect(readdirSync(dirname(request.into))).to.deep.equal(["data"]);
    expect(readdirSync(request.into)).to.deep.equal(["member"]);
    expect(statSync(request.into).mode & 0o777).to.equal(0o700);
    const restored = await startOn(request);
    expect(await contentsOf(restored)).to.deep.equal(await contentsOf(etcd));
    expect(await restored.revision()).to.equal(revision + (BUMP ?? 0));
    expect(await clusterIdOf(restored)).not.to.equal(await clusterIdOf(etcd));
    const { members } = await restored.call("cluster/member/list");
    expect(members.map(({ peerURLs }) => peerURLs)).to.deep.equal([[request.member.peerUrl]]);
  });

  it("names a missing key, and prepares nothing", async () => {
    const request = await prepareRequest();
    const { code, message } = await fail("prepare", store, request, withKeys([newEncryptionKey("other")]));
    expect(message).to.include("The key aescbc:key1 of the kube-apiserver is missing, and is needed for 2 objects");
    expect(code).to.equal("keys");
    expect(readdirSync(dirname(request.into))).to.be.empty;
  });

  it("names a wrong key that has the right name", async () => {
    const { code, message } = await fail("verify", store, { target: LATEST }, withKeys([kubeKey]));
    expect(message).to.include(`aescbc:key1 of Gardener's API server is wrong for 1 object ("${GARDENER}/shootstates/`);
    expect(message).not.to.include("kube-apiserver");
    expect(code).to.equal("keys");
  });

  it("opens a sealed snapshot that was saved under a plain name", async () => {
    const { identities, recipients } = await newKey();
    const sealed = storeWith(execFileSync(join(tools, "age"), ["-r", recipients], { input: gzipSync(snapshot) }));
    const { reached } = await succeed(
      "verify",
      sealed,
      { target: LATEST },
      withKeys([kubeKey, gardenerKey], { identities }),
    );
    expect(reached.revision).to.equal(revision);
    const { message } = await fail("verify", sealed, { target: LATEST }, keys);
    expect(message).to.include("latest.db is sealed, and none of the given age keys opens it");
  });

  it("checks the room before it fetches anything", async () => {
    const huge = storeWith("");
    const { blocks, bsize } = statfsSync(huge.folder);
    truncateSync(join(huge.folder, "latest.db"), blocks * bsize);
    const { code, message } = await fail("prepare", huge, await prepareRequest(), keys);
    expect(message).to.match(/scratch folder.* has \d+ MiB free, but the restored data needs \d+ MiB/);
    expect(code).to.equal("room");
  });

  it("only warns of the keys of a kube-apiserver that Groundwork does not deploy", async () => {
    const request = { target: LATEST, foreignKubeApiServer: true };
    const { counts, warnings } = await succeed("verify", store, request, withKeys([gardenerKey]));
    expect(counts).to.include({ objects: 7, encrypted: 1 });
    expect(warnings.join()).to.match(/^Your own kube-apiserver has encrypted 2 objects/);
  });

  const secret = "/registry/secrets/default/two";
  const damages = {
    "a cut file": [() => storeWith(snapshot.subarray(0, 8192)), /^latest\.db is damaged.*no earlier snapshot/],
    "an empty file": [() => storeWith(""), /^latest\.db is damaged/],
    "a file that does not fit its checksum": [
      () => storeWith(Buffer.from(snapshot.toString("latin1").replace("a project", "a prodigy"), "latin1")),
      /^latest\.db is damaged.*sha256/,
    ],
    "a record that is no object": [
      () => storeWithChanged('"a project"', -1, [0]),
      /damaged records in latest\.db: 1 object \(".*projects\/dev"\)/,
    ],
    "a record that its key does not decrypt": [
      () => storeWithChanged(secret, secret.length + 32, [1, 2, 3, 4]),
      /damaged records in latest\.db: 1 object \(".*default\/two"\)/,
    ],
    "a record that etcd cannot read": [
      () => storeWithChanged(secret, -2, [0xff, 0xff]),
      /latest\.db.* is damaged.*unmarshal/,
    ],
    "a database without objects": [() => emptyStore, /no garden in latest\.db/],
  };
  for (const [title, [damagedStore, expected]] of Object.entries(damages)) {
    it(`fails on ${title}`, async () => {
      const { code, message } = await fail("verify", damagedStore(), { target: LATEST }, keys);
      expect(message).to.match(expected);
      expect(code).to.equal("damaged");
    });
  }

  it("reads large values after small ones, warns of KMS, and clears an alarm", async () => {
    for (let index = 0; index < 8; index++) await etcd.put(`/registry/secrets/large/${index}`, object("", 1_200_000));
    await etcd.put("/registry/secrets/default/three", "k8s:enc:kms:v2:vault:opaque");
    const { member_id: memberID } = (await etcd.call("maintenance/status")).header;
    await etcd.call("maintenance/alarm", { action: "ACTIVATE", alarm: "NOSPACE", memberID });
    const full = folderStore();
    await saveSnapshot(etcd, join(full.folder, "latest.db"));

    const request = await prepareRequest();
    const { counts, warnings } = await succeed("prepare", full, request, keys);
    expect(counts).to.include({ objects: 16, encrypted: 3 });
    expect(warnings.join()).to.match(/^A KMS provider has encrypted 1 object \(".*three"\)\. Groundwork cannot prove/);
    const restored = await startOn(request);
    await restored.call("kv/put", { key: base64("/taken") });
  });
});
