import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCa, issue } from "../certificates.ts";
import { Etcd } from "../daemon/etcd.ts";
import { gardenerEtcd } from "../layout.ts";

/** Gardener's own etcd, which runs beside the clusters. */
export class GardenerEtcd {
  #settings;
  #ca = createCa("etcd-ca");
  #etcd;

  constructor(settings) {
    this.#settings = settings;
  }

  /** The imports' `etcd` block. */
  async access() {
    const ca = await this.#ca;
    const { crt, key } = await issue(ca, { name: "etcd-client" });
    return { url: gardenerEtcd.url, caBundle: ca.crt, clientCert: crt, clientKey: key };
  }

  async start() {
    if (this.#etcd) return;
    const ca = await this.#ca;
    const { crt, key } = await issue(ca, { name: "etcd", hosts: [gardenerEtcd.address] });
    const flags = Object.entries({ "trusted-ca-file": ca.crt, "cert-file": crt, "key-file": key }).map(
      ([flag, content]) => {
        const path = join(this.#settings.folder, `gardener-etcd-${flag}`);
        writeFileSync(path, content);
        return `--${flag}=${path}`;
      },
    );
    const urls = { url: gardenerEtcd.plainUrl, furtherUrls: [gardenerEtcd.url], peerPort: 22380 };
    const options = { name: "gardener-etcd", ...urls, flags: [...flags, "--client-cert-auth"] };
    this.#etcd = await Etcd.start(this.#settings, options);
  }

  async read(resource) {
    return (await this.#etcd.read(gardenerEtcd.prefix)).filter(({ key }) => key.includes(`/${resource}/`));
  }

  async wipe() {
    await this.#etcd?.clear(gardenerEtcd.prefix);
  }
}
