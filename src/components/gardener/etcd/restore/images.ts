// A run that restores may also bring new images. If one cannot be pulled, the garden would stop and not start again.
import type { V1Pod } from "@kubernetes/client-node";
import type { Live } from "../../../../kube/index.ts";
import { job } from "../../../../manifests/index.ts";
import type { Effect, TaskContext } from "../../../../operation/index.ts";
import { componentMetadata, gardenObjectName } from "../../common/names.ts";
import { gardenPod } from "../../common/pods.ts";
import { jobEffects, JobFailure, ONE_OFF_LABELS, removeJob, runJob, stepsOf } from "../jobs/run.ts";
import type { EtcdSettings } from "../settings.ts";

/** The images have no command in common. A container that has failed to start has been pulled. */
function pullingJob({ pods }: EtcdSettings, images: readonly string[]) {
  const metadata = componentMetadata("etcd-restore", gardenObjectName("etcd-restore-images"));
  const resources = { requests: { cpu: "1m", memory: "8Mi" } };
  const containers = images.map((image, index) => ({ name: `image-${index}`, image, command: ["/none"], resources }));
  return job({ ...metadata, labels: { ...metadata.labels, ...ONE_OFF_LABELS } }, gardenPod(pods, { containers }), {
    backoffLimit: 0,
  });
}

export function imageEffects(etcd: EtcdSettings): Effect[] {
  return jobEffects(pullingJob(etcd, []), "pull the new images").map((effect) => ({ ...effect, possible: true }));
}

/** Pulls those of the images that none of these pods has. Without such pods, the restore stops nothing. */
export async function pullNewImages(
  task: TaskContext<unknown>,
  etcd: EtcdSettings,
  images: readonly string[],
  pods: readonly Live<V1Pod>[],
): Promise<void> {
  const pulled = pods.flatMap((pod) => {
    const started = stepsOf(pod)
      .filter(({ imageID }) => imageID)
      .map(({ name }) => name);
    return (pod.spec?.containers ?? []).filter(({ name }) => started.includes(name)).map(({ image }) => image);
  });
  const fresh = images.filter((image) => !pulled.includes(image));
  if (pods.length === 0 || fresh.length === 0) return;
  const manifest = pullingJob(etcd, fresh);
  try {
    await runJob(task, manifest);
  } catch (error) {
    const steps = error instanceof JobFailure ? stepsOf(error.pod) : [];
    const failed = steps.find(({ state }) => state?.waiting?.reason?.includes("Image"));
    if (failed)
      throw new Error(`The image ${failed.image} cannot be pulled: ${failed.state?.waiting?.message}`, {
        cause: error,
      });
    if (steps.length === 0) throw error;
  } finally {
    await removeJob(task, manifest);
  }
}
