import { join } from "node:path";
import { Program } from "./program.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const rangeOf = (prefix) => ({ key: base64(`${prefix}/`), range_end: base64(`${prefix}0`) });

/** An etcd, read and written through its JSON gateway at `url`. */
export class Etcd {
  #url;

  static async start({ binaries, folder }, { name, url, peerPort, furtherUrls = [], flags = [] }) {
    const program = new Program(binaries.etcd, join(folder, `${name}.log`));
    program.start([
      `--data-dir=${join(folder, name)}`,
      `--listen-client-urls=${[url, ...furtherUrls]}`,
      `--advertise-client-urls=${furtherUrls[0] ?? url}`,
      `--listen-peer-urls=http://127.0.0.1:${peerPort}`,
      "--unsafe-no-fsync",
      ...flags,
    ]);
    const etcd = new Etcd();
    etcd.#url = url;
    await program.until(() => etcd.read("/none"));
    return etcd;
  }

  async #call(operation, body) {
    const response = await fetch(`${this.#url}/v3/kv/${operation}`, { method: "POST", body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`etcd ${operation}: ${await response.text()}`);
    return response.json();
  }

  /** The entries under a prefix, as `{ key, value, revision }` with the value in base64. */
  async read(prefix, { keysOnly = false } = {}) {
    const { kvs = [] } = await this.#call("range", { ...rangeOf(prefix), keys_only: keysOnly });
    return kvs.map(({ key, value, mod_revision }) => ({
      key: Buffer.from(key, "base64").toString(),
      value,
      revision: mod_revision,
    }));
  }

  clear(prefix) {
    return this.#call("deleterange", rangeOf(prefix));
  }

  /** Writes entries, and deletes those without a value, in one transaction. Gives its revision. */
  async change(entries) {
    const success = entries.map(({ key, value }) => ({
      [value === undefined ? "request_delete_range" : "request_put"]: { key: base64(key), value },
    }));
    return (await this.#call("txn", { success })).header.revision;
  }
}
