// Running Groundwork for landscape.yaml, from one folder that keeps the exports.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { groundwork, runtime, succeed, temporaryFolder } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { forTheNode } from "../landscape/example.ts";
import { backedUpTo } from "../node/virtual-garden/backups.ts";
import { gardenOf } from "../node/virtual-garden/landscape.ts";
import { kubernetesVersion } from "../node/virtual-garden/programs.ts";
import { providerChart } from "./programs.ts";

const apiVersion = "core.gardener.cloud/v1beta1";

export const SEED = `/apis/${apiVersion}/seeds/local`;
export const CONFIRMED = { "confirmation.gardener.cloud/deletion": "true" };

/** Gardener asks for a machine type and an image, although no Shoot here has a worker. */
const cloudProfile = {
  apiVersion,
  kind: "CloudProfile",
  metadata: { name: "local" },
  spec: {
    type: "local",
    regions: [{ name: "local" }],
    kubernetes: { versions: [{ version: kubernetesVersion.slice(1) }] },
    machineTypes: [{ name: "unused", cpu: "1", gpu: "0", memory: "1Gi", architecture: "amd64" }],
    machineImages: [
      { name: "unused", versions: [{ version: "1.0.0", cri: [{ name: "containerd" }], architectures: ["amd64"] }] },
    ],
  },
};

const project = { apiVersion, kind: "Project", metadata: { name: "dev" }, spec: { namespace: "garden-dev" } };

export class Landscape {
  #folder;

  /** The garden backs up to `store`. */
  constructor(store, folder = temporaryFolder()) {
    this.#folder = folder;
    copyFileSync("test/shoot/landscape.yaml", this.#path("landscape.yaml"));
    writeFileSync(this.#path("runtime.kubeconfig"), runtime.kubeconfig);
    writeFileSync(this.#path("provider-local.tgz"), providerChart());
    this.#write("cloud-profile.json", cloudProfile);
    this.#write("project.json", project);
    this.#write("overlay.json", merged(forTheNode(), backedUpTo(store)));
  }

  #path(name) {
    return join(this.#folder, name);
  }

  #read(name) {
    return load(readFileSync(this.#path(name), "utf8"));
  }

  #write(name, content) {
    writeFileSync(this.#path(name), JSON.stringify(content));
  }

  #withFlags(args) {
    const files = { kubeconfig: "runtime.kubeconfig", imports: "landscape.yaml", overlay: "overlay.json" };
    const writesExports = ["reconcile", "restore"].includes(args[0]);
    const flags = Object.entries({ ...files, ...(writesExports && { exports: "exports.yaml" }) });
    return [...args, ...flags.map(([flag, name]) => `--${flag}=${this.#path(name)}`), "--timeout=28m"];
  }

  succeed(...args) {
    return succeed(this.#withFlags(args));
  }

  attempt(...args) {
    return groundwork(this.#withFlags(args));
  }

  /** Merges `imports` into those of all later runs. */
  change(imports) {
    this.#write("overlay.json", merged(this.#read("overlay.json"), imports));
  }

  confirmProject() {
    this.#write("project.json", merged(project, { metadata: { annotations: CONFIRMED } }));
  }

  get exports() {
    return this.#read("exports.yaml");
  }

  /** A client with the kubeconfig of the latest exports. */
  garden() {
    return gardenOf(this.exports);
  }
}
