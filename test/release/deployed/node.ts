// What the capture and the tests of a deployed garden both do on the node.
import { join } from "node:path";
import { PUBLISHED } from "../../../src/components/gardener/common/images.ts";
import { formatImage } from "../../../src/imports/index.ts";
import { runtime, targetFor } from "../../bed/index.ts";
import { loadGardener, loadImages, nodeRuntime } from "../../node/bed/index.ts";
import { inTime } from "../../node/scenario.ts";
import { nodePrograms, rcloneLoader } from "../../node/virtual-garden/programs.ts";

export const CONTROLLER_DEPLOYMENTS = "/apis/core.gardener.cloud/v1/controllerdeployments";
const PROGRAMS = { etcd: ["etcd", "etcdctl"], "kube-apiserver": [], "kube-controller-manager": [], rclone: [] };

/** This target has the rights of the example RBAC. */
const runtimeCluster = targetFor(
  await runtime.kubeconfigFor("system:serviceaccount:groundwork:groundwork", ["audited"]),
);

export const onThisNode = ({ imports, descriptor }) => ({ imports: { ...imports, runtimeCluster }, descriptor });

/**
 * Loads the node's own programs under the names that the descriptor gives, which frozen workloads refer to.
 * Gardener's are always the stand-ins, since the frozen data is in their format.
 */
export async function loadImagesOf({ component }) {
  const loader = await rcloneLoader();
  const images = component.resources
    .filter(({ name }) => name in PROGRAMS)
    .map(({ name, access }) => ({
      tags: [access.imageReference],
      files: {
        ...Object.fromEntries(
          [name, ...PROGRAMS[name]].map((program) => [`/usr/local/bin/${program}`, join(nodePrograms, program)]),
        ),
        ...(name === "etcd" && loader),
      },
    }));
  // A descriptor of 0.2.0 has no image `node`, so the published name is used.
  const node = { tags: [formatImage(PUBLISHED.node)], files: nodeRuntime };
  await Promise.all([loadGardener([component.version], { standIns: true }), loadImages(...images, node)]);
}

/** Runs the Job of the backup's CronJob now, as its schedule would. */
export async function runScheduledBackup() {
  const schedule = await runtime.get("CronJob", "garden/virtual-garden-etcd-backup");
  const { metadata, spec } = schedule.spec.jobTemplate;
  const name = `${schedule.metadata.name}-${Math.floor(Date.now() / 60_000)}x`;
  await runtime.create({
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { ...metadata, namespace: "garden", name },
    spec,
  });
  const end = await inTime(async () => {
    const { status } = await runtime.get("Job", `garden/${name}`);
    return status.conditions?.find(({ type }) => type === "Complete" || type === "Failed");
  });
  if (end.type === "Failed") throw new Error(`The backup ${name} has failed: ${end.message}`);
  return name;
}

/** The folder of the node in which a claim's volume lies. */
export async function folderOf(claim) {
  return (await runtime.get("PersistentVolume", claim.spec.volumeName)).spec.local.path;
}
