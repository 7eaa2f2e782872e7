import { join } from "node:path";
import { Client } from "../../bed/client.ts";
import { kinds } from "../../bed/gardener/kinds.ts";
import { Store } from "../../bed/gardener/store.ts";
import { gardenerEtcd } from "../../bed/layout.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const plain = (encoded) => Buffer.from(encoded, "base64").toString();

/**
 * The stand-in API server's data in the etcd that its flags name, so that pods share it. Nothing is encrypted: a value
 * is JSON, and notes the key that would encrypt its object.
 */
export class EtcdStore {
  #client;

  constructor(flags, read) {
    const [ca, crt, key] = ["cafile", "certfile", "keyfile"].map(
      (name) => flags[`etcd-${name}`] && read(flags[`etcd-${name}`]),
    );
    this.#client = new Client({ server: flags["etcd-servers"].split(",")[0], ca, crt, key });
  }

  /** Like etcd's own client, repeats a read that a member could not serve, as when that member is stopping. */
  #read(range) {
    const read = () => this.#client.request("POST", "/v3/kv/range", range);
    return read().catch((error) => (error.status >= 500 ? read() : Promise.reject(error)));
  }

  /** The frozen gardens of releases hold entries under a path without the group, and with their key's name in front. */
  #frozen(resource) {
    const prefix = `${gardenerEtcd.prefix}/${resource}`;
    const parse = (text) => JSON.parse(text.slice(text.indexOf("{")));
    return this.#read({ key: base64(`${prefix}/`), range_end: base64(`${prefix}0`) }).then(({ kvs = [] }) =>
      kvs.map(({ key, value }) => [plain(key).slice(prefix.length + 1), parse(plain(value))]),
    );
  }

  /** Runs `work(store)` on a copy of one resource, and stores the changes. Starts over if another pod wrote first. */
  async transact(resource, work) {
    const { group } = kinds.find((kind) => kind.resource === resource);
    const prefix = `${gardenerEtcd.prefix}/${group}/${resource}`;
    const range = { key: base64(`${prefix}/`), range_end: base64(`${prefix}0`) };
    const { header, kvs = [] } = await this.#read(range);
    // The id of an object without a namespace begins with a slash, which its path does not repeat.
    const idIn = (path) => path.slice(prefix.length + 1).replace(/^[^/]+$/, "/$&");
    const before = new Map(kvs.map(({ key, value }) => [idIn(plain(key)), JSON.parse(plain(value))]));
    for (const [id, entry] of await this.#frozen(resource)) if (!before.has(id)) before.set(id, entry);
    const store = Object.assign(new Store(), { revision: Number(header.revision) });
    const after = store.entries(resource);
    for (const [id, entry] of before) after.set(id, entry);

    const result = work(store);
    const id = [...before.keys(), ...after.keys()].find((each) => before.get(each) !== after.get(each));
    if (id === undefined) return result;
    const key = base64(join(prefix, id));
    const revision = kvs.find((each) => each.key === key)?.mod_revision ?? 0;
    const change = after.has(id)
      ? { request_put: { key, value: base64(JSON.stringify(after.get(id))) } }
      : { request_delete_range: { key } };
    const compare = [{ key, target: "MOD", mod_revision: revision }];
    const { succeeded } = await this.#client.request("POST", "/v3/kv/txn", { compare, success: [change] });
    return succeeded ? result : this.transact(resource, work);
  }
}
