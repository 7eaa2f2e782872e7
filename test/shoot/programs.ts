// The real programs that a Shoot needs, as images of the node. SHOOT_BIN_DIR holds four of them, and provider-local's chart.
import { chmodSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { archiveOfFolder } from "../bed/admission/charts.ts";
import { THRIFTY_GO } from "../bed/daemon/program.ts";
import { temporaryFolder } from "../bed/index.ts";
import { loadImages } from "../node/bed/index.ts";
import { kubernetesVersion, nodePrograms } from "../node/virtual-garden/programs.ts";

const folder = resolve(process.env.SHOOT_BIN_DIR);
const REGISTRY = "europe-docker.pkg.dev/gardener-project";
const HOME = "/home/nonroot";

const ofFolder = (name) => ({ [`/${name}`]: join(folder, name) });
const ofNode = (name) => ({ [`/usr/local/bin/${name}`]: join(nodePrograms, name) });

/** Each image has the name that the gardenlet of v1.149.3, its etcd-druid or landscape.yaml asks for. */
const PROGRAMS = {
  "registry.example.test/provider-local:v1": ofFolder("gardener-extension-provider-local"),
  [`${REGISTRY}/releases/gardener/etcd-druid:v0.37.1`]: ofFolder("etcd-druid"),
  [`${REGISTRY}/public/gardener/etcd-wrapper:v0.6.2`]: ofFolder("etcd-wrapper"),
  [`${REGISTRY}/public/gardener/etcdbrctl:v0.41.2`]: ofFolder("etcdbrctl"),
  [`registry.k8s.io/kube-apiserver:${kubernetesVersion}`]: ofNode("kube-apiserver"),
  [`registry.k8s.io/kube-controller-manager:${kubernetesVersion}`]: ofNode("kube-controller-manager"),
};

export const SHOOT_IMAGES = Object.keys(PROGRAMS);

/** Both containers of etcd's pod write into their home, and provider-local writes into /tmp. */
function writableFolders() {
  const root = temporaryFolder();
  for (const path of [HOME, "/tmp"]) {
    mkdirSync(join(root, path), { recursive: true });
    chmodSync(join(root, path), 0o777);
  }
  return root;
}

export function loadShootPrograms() {
  const root = writableFolders();
  const imageOf = ([tag, program]) => ({ tags: [tag], files: { ...program, "/": root }, env: { ...THRIFTY_GO, HOME } });
  return loadImages(...Object.entries(PROGRAMS).map(imageOf));
}

export const providerChart = () => archiveOfFolder(join(folder, "provider-local"));
