import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCa, issue } from "../certificates.ts";
import { Etcd } from "../daemon/etcd.ts";
import { keyRing } from "./encryption.ts";
import { gardenerEtcd } from "../layout.ts";
import { realContainer } from "./real-program.ts";
import { roles, standInContainer } from "./stand-in.ts";
import { Store } from "./store.ts";

const etcdPrefix = "/registry-gardener";

/** Decides what runs in Gardener's pods, and holds the data that outlives them. */
export class GardenerPods {
  #settings;
  #ca;
  #etcd;
  #releases = [];
  #containers = [];
  store = new Store();

  constructor(settings) {
    this.#settings = settings;
  }

  /** The imports' `etcd` block. */
  async issueEtcdAccess() {
    this.#ca = await createCa("etcd-ca");
    const { crt, key } = await issue(this.#ca, { name: "etcd-client" });
    return { url: gardenerEtcd.url, caBundle: this.#ca.crt, clientCert: crt, clientKey: key };
  }

  async #startEtcd() {
    const { crt, key } = await issue(this.#ca, { name: "etcd", hosts: [gardenerEtcd.address] });
    const flags = Object.entries({ "trusted-ca-file": this.#ca.crt, "cert-file": crt, "key-file": key }).map(
      ([flag, content]) => {
        const path = join(this.#settings.folder, `gardener-etcd-${flag}`);
        writeFileSync(path, content);
        return `--${flag}=${path}`;
      },
    );
    const urls = { url: gardenerEtcd.plainUrl, furtherUrls: [gardenerEtcd.url], peerPort: 22380 };
    return Etcd.start(this.#settings, { name: "gardener-etcd", ...urls, flags: [...flags, "--client-cert-auth"] });
  }

  /** From now on pods run the release `{ version, folder }` that their image's tag names, or else the first. */
  async useRealPrograms(releases) {
    this.#etcd ??= await this.#startEtcd();
    this.#releases = releases;
  }

  programFor({ metadata: { name, labels = {} }, spec }) {
    const { app, role } = labels;
    if (app !== "gardener" || !roles.includes(role)) return undefined;
    const release =
      this.#releases.find(({ version }) => spec.containers[0].image.includes(`:${version}`)) ?? this.#releases[0];
    return (input) => {
      const container = release
        ? realContainer(role, { programs: release.folder, folder: this.#settings.folder }, input)
        : standInContainer(role, this.store, input);
      this.#containers.push({ pod: name, role, container });
      return container;
    };
  }

  logs() {
    return this.#containers.map(({ pod, role, container: { log, exitCode } }) => ({ pod, role, log, exitCode }));
  }

  async readEtcd(resource) {
    return (await this.#etcd.read(etcdPrefix)).filter(({ key }) => key.includes(`/${resource}/`));
  }

  async wipeData() {
    this.store.clear();
    await this.#etcd?.clear(etcdPrefix);
  }

  async reset() {
    await Promise.all(this.#containers.splice(0).map(({ container }) => container.stop({ graceful: false })));
    this.store.keysFor = keyRing();
    this.#releases = [];
    await this.wipeData();
  }
}
