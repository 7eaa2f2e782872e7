// Reads the flags and files of a live Deployment's program, regardless of who installed it.
import { posix } from "node:path";
import type { V1Container, V1Deployment, V1Volume } from "@kubernetes/client-node";
import { itemStep, setAt, stepsOf } from "../apply/field-sets.ts";
import { ourFields } from "../apply/managers.ts";
import type { Live } from "../objects.ts";

/** The program's container. It may not be the first, because a platform may have injected another. */
export function mainContainer(workload: Live<V1Deployment> | undefined): V1Container | undefined {
  const containers = workload?.spec?.template.spec?.containers ?? [];
  const ours = workload && setAt(ourFields(workload), stepsOf(["spec", "template", "spec", "containers"]));
  return (
    containers.find((container) => itemStep(ours, container)) ??
    containers.find(({ name }) => name === workload?.metadata.name) ??
    containers[0]
  );
}

/** The value of a flag of the Deployment's program, from `command` or `args`. */
export function flagOf(deployment: Live<V1Deployment> | undefined, name: string): string | undefined {
  const { command = [], args = [] } = mainContainer(deployment) ?? {};
  const words = [...command, ...args];
  const index = words.findLastIndex((word) => word === `--${name}` || word.startsWith(`--${name}=`));
  const value = words[index] === `--${name}` ? words[index + 1] : words[index]?.slice(name.length + 3);
  return value?.replaceAll("$$", "$");
}

export interface SecretKey {
  name: string;
  key: string;
}

/** The volume behind a path in the Deployment's container, and the file's name in it. */
export function volumeOfFile(
  deployment: Live<V1Deployment> | undefined,
  path: string | undefined,
): { volume: V1Volume; file: string } | undefined {
  const mount = mainContainer(deployment)
    ?.volumeMounts?.filter(({ mountPath }) => `${path}/`.startsWith(posix.join(mountPath, "/")))
    .sort((a, b) => b.mountPath.length - a.mountPath.length)[0];
  const volume = mount && deployment?.spec?.template.spec?.volumes?.find(({ name }) => name === mount.name);
  if (path === undefined || !volume || !mount) return undefined;
  return { volume, file: posix.join(mount.subPath ?? "", posix.relative(mount.mountPath, path)) };
}

/** The Secret and key behind a path in the Deployment's container. */
export function sourceOfFile(
  deployment: Live<V1Deployment> | undefined,
  path: string | undefined,
): SecretKey | undefined {
  const found = volumeOfFile(deployment, path);
  const secret = found?.volume.secret;
  if (!found || !secret?.secretName) return undefined;
  return { name: secret.secretName, key: secret.items?.find((item) => item.path === found.file)?.key ?? found.file };
}
