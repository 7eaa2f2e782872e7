import { keyRing } from "./encryption.ts";
import { GardenerEtcd } from "./etcd.ts";
import { realContainer } from "./real-program.ts";
import { roles, standInContainer } from "./stand-in.ts";
import { Store } from "./store.ts";

/** Decides what runs in Gardener's pods, and holds the data that outlives them. */
export class GardenerPods {
  #settings;
  #releases = [];
  #containers = [];
  store = new Store();

  constructor(settings) {
    this.#settings = settings;
    this.etcd = new GardenerEtcd(settings);
  }

  /**
   * From now on, a pod runs the release `{ version, folder }` that its image's tag names, or else the first release.
   */
  async useRealPrograms(releases) {
    await this.etcd.start();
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

  async wipeData() {
    this.store.clear();
    await this.etcd.wipe();
  }

  async reset() {
    await Promise.all(this.#containers.splice(0).map(({ container }) => container.stop({ graceful: false })));
    this.store.keysFor = keyRing();
    this.#releases = [];
    await this.wipeData();
  }
}
