import { posix } from "node:path";
import type { V1Deployment, V1Secret } from "@kubernetes/client-node";
import { secretRef, type Live } from "../../../kube/objects.ts";
import type { ClusterReader } from "../../../kube/reader.ts";
import { secretText } from "../../../kube/secret-data.ts";
import { NAMESPACE } from "../names.ts";

export interface SecretKey {
  name: string;
  key: string;
}

/** The Secret and key behind a path in the Deployment's container. */
export function sourceOfFile(
  deployment: Live<V1Deployment> | undefined,
  path: string | undefined,
): SecretKey | undefined {
  const pod = deployment?.spec?.template.spec;
  const mount = pod?.containers[0]?.volumeMounts
    ?.filter(({ mountPath }) => `${path}/`.startsWith(posix.join(mountPath, "/")))
    .sort((a, b) => b.mountPath.length - a.mountPath.length)[0];
  const secret = mount && pod?.volumes?.find(({ name }) => name === mount.name)?.secret;
  if (path === undefined || !secret?.secretName || !mount) return undefined;
  const file = posix.join(mount.subPath ?? "", posix.relative(mount.mountPath, path));
  return { name: secret.secretName, key: secret.items?.find((item) => item.path === file)?.key ?? file };
}

/** Undefined if the Secret or its key is absent or empty. */
export async function readSecretKey(
  runtime: ClusterReader,
  source: SecretKey | undefined,
): Promise<string | undefined> {
  const text = source && secretText(await runtime.get<V1Secret>(secretRef(NAMESPACE, source.name)), source.key);
  return text?.trim() ? text : undefined;
}
