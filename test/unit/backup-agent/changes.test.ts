import { expect } from "chai";
import { Decrypter, Encrypter, generateX25519Identity, identityToRecipient } from "age-encryption";
import { compressRevisions, decodeChanges, encodeChanges } from "../../../src/backup-agent/format/changes.ts";
import { readRevisions } from "../../../src/backup-agent/read.ts";
import { at, chain } from "./files.ts";

const revision = (number) => ({ revision: number, time: at(number), changes: [{ type: "delete", key: "YQ==" }] });
const range = (first, last) => ({ chain: chain(1), first, last, time: at(last), digest: "ab" });

function encode(first, last, encrypter) {
  const pieces = Array.from({ length: last - first + 1 }, (_, index) => compressRevisions([revision(first + index)]));
  return encodeChanges(range(first, last), pieces, encrypter);
}

async function collect(revisions) {
  const all = [];
  for await (const one of revisions) all.push(one);
  return all;
}

for (const sealed of [false, true]) {
  describe(`a file of changes that is ${sealed ? "sealed" : "open"}`, () => {
    const decrypter = new Decrypter();
    let file;
    const read = (data, name = file.name, key = decrypter) =>
      collect(decodeChanges({ ...range(1, 3), name }, data, key)).catch(({ code }) => code);

    before(async () => {
      const identity = await generateX25519Identity();
      const encrypter = new Encrypter();
      encrypter.addRecipient(await identityToRecipient(identity));
      decrypter.addIdentity(identity);
      file = await encode(1, 3, sealed ? encrypter : undefined);
    });

    it("gives its revisions back", async () => expect(await read(file.data)).to.deep.equal([1, 2, 3].map(revision)));

    it("does not open if it is cut anywhere", async () => {
      for (let length = 0; length < file.data.length; length += sealed ? 23 : 1) {
        expect(await read(file.data.subarray(0, length)), `${length} bytes`).to.equal("damaged");
      }
    });

    it("never gives other revisions if a byte is altered", async () => {
      for (let index = 0; index < file.data.length; index += sealed ? 23 : 1) {
        const altered = Buffer.from(file.data);
        altered[index] ^= 4;
        // gzip's header has a few bytes that mean nothing.
        expect(await read(altered)).to.be.deep.oneOf(["damaged", "keys", ...(sealed ? [] : [[1, 2, 3].map(revision)])]);
      }
    });

    it("does not open under another chain's name", async () => {
      expect(await read(file.data, file.name.replace(chain(1), chain(2)))).to.equal("damaged");
    });

    if (sealed)
      it("needs its key", async () => expect(await read(file.data, file.name, new Decrypter())).to.equal("keys"));
  });
}

describe("reading the changes of a replay", () => {
  async function storeOf(...ranges) {
    const files = new Map();
    const add = async (first, last) => {
      const { name, data } = await encode(first, last);
      files.set(name, data);
    };
    for (const [first, last] of ranges) await add(first, last);
    const list = async () => [...files.keys()].map((name) => ({ name }));
    return { files, add, list, read: async (name) => files.get(name) ?? Promise.reject(new Error("not found")) };
  }
  const revisionsIn = (store, replay) =>
    readRevisions({ store, folders: { secrets: "/nonexistent" } }, { chain: chain(1), after: 2, last: 8, ...replay });
  const numbers = async (revisions) => (await collect(revisions)).map((one) => one.revision);

  it("gives each revision once from files that overlap, up to a revision or a time", async () => {
    const store = await storeOf([1, 4], [3, 5], [4, 4], [5, 9]);
    expect(await numbers(revisionsIn(store))).to.deep.equal([3, 4, 5, 6, 7, 8]);
    expect(await numbers(revisionsIn(store, { notAfter: at(6.5) }))).to.deep.equal([3, 4, 5, 6]);
  });

  it("goes on if the shipper merges the files meanwhile", async () => {
    const store = await storeOf([3, 3], [4, 6], [7, 8]);
    const revisions = revisionsIn(store);
    await revisions.next();
    store.files.clear();
    await store.add(3, 8);
    expect(await numbers(revisions)).to.deep.equal([4, 5, 6, 7, 8]);
  });

  it("names a missing revision", async () => {
    const error = await numbers(revisionsIn(await storeOf([3, 4], [6, 8]))).catch((reason) => reason);
    expect(error.message).to.include("no file with revision 5");
  });
});
