// Puts a frozen moment of a deployed garden onto the node.
import { execFileSync } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../bed/index.ts";
import { PATIENCE } from "../../node/scenario.ts";
import { emptyNode } from "../../node/virtual-garden/landscape.ts";
import { nodePrograms } from "../../node/virtual-garden/programs.ts";
import { create } from "../load.ts";
import { folderOf, loadImagesOf } from "./node.ts";

const MEMBER = "virtual-garden-etcd-main-0";
const MEMBER_HOST = `${MEMBER}.virtual-garden-etcd-main-peer.garden.svc`;
/** The user of etcd's pod. */
const NONROOT = 65532;

/**
 * Each group must be ready before the next is created. A program that starts too early crashes, and its restart is
 * delayed.
 */
const START_ORDER = [
  ["virtual-garden-etcd-main"],
  ["virtual-garden-kube-apiserver"],
  ["virtual-garden-kube-controller-manager", "gardener-apiserver", "gardener-admission-controller"],
  ["gardener-controller-manager", "gardener-scheduler"],
];
const isWorkload = ({ kind }) => kind === "Deployment" || kind === "StatefulSet";

/** Makes the one member's data folder from a database file. */
function fillVolume(volume, database) {
  const hosts = join(temporaryFolder(), "hosts");
  writeFileSync(hosts, `127.0.0.1 ${MEMBER_HOST}\n`);
  const peer = `https://${MEMBER_HOST}:2380`;
  const folder = join(volume, "new.etcd");
  const restore = [
    join(nodePrograms, "etcdctl"),
    "snapshot",
    "restore",
    database,
    "--skip-hash-check",
    `--data-dir=${folder}`,
  ];
  const member = [`--name=${MEMBER}`, `--initial-cluster=${MEMBER}=${peer}`, `--initial-advertise-peer-urls=${peer}`];
  // etcd 3.4 looks the member's name up while it restores, so it gets a hosts file of its own.
  const withHosts = ["--mount", "sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"', hosts];
  execFileSync("unshare", [...withHosts, ...restore, ...member], { stdio: "pipe" });
  // The volume belongs to the node's root, whose id is the first of the node's range.
  const user = statSync(volume).uid + NONROOT;
  execFileSync("chown", ["--recursive", `${user}:${user}`, folder]);
}

/** `store` is a running object store, which is empty. */
export async function loadMoment(archive, { objects, database, store: files, runs }, store) {
  await emptyNode();
  await loadImagesOf(runs[0].input.descriptor);
  for (const [name, file] of Object.entries(files)) writeFileSync(join(store.files, name), archive.read(file));
  const claim = objects.find(({ kind }) => kind === "PersistentVolumeClaim");
  if (claim) fillVolume(await folderOf(claim), join(archive.folder, database));

  const workloads = START_ORDER.map((names) =>
    objects.filter((object) => isWorkload(object) && names.includes(object.metadata.name)),
  );
  const others = objects.filter((object) => !workloads.flat().includes(object));
  for (const group of [others, ...workloads]) {
    await Promise.all(group.map((object) => create({ cluster: "runtime", object }, { timeout: PATIENCE / 2 })));
  }
}
