import { chmodSync, chownSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { resolverFiles } from "../daemon/network.ts";

const imageUser = 65532;

// The mounts exist only in the pod's own mount namespace, so its folder can be removed like any other.
const enter = `
set -e
root=$1 binary=$2 entry=$3 user=$4 mode=$5
shift 5
mount --bind "$root" "$root"
mount --bind "$binary" "$root$entry"
mount --rbind /dev "$root/dev"
mount --rbind /proc "$root/proc"
while [ "$1" != -- ]; do mount --bind "$root$1" "$root$1"; shift; done
shift
mount -o "remount,bind,$mode" "$root"
exec chroot \${user:+--userspec=$user} "$root" "$@"
`;

/** A user namespace that was made without privileges has only one user, so programs then run as that user. */
const hasAllUsers = () => Number(readFileSync("/proc/self/uid_map", "utf8").trim().split(/\s+/)[2]) > imageUser;

/**
 * Lays out a container's file system, with nothing but the program and its volumes, and gives the command line that
 * runs it there under the pod's user, file modes and read-only setting.
 */
export function prepareRoot(root, { pod: { spec }, files, binary, entry, argv }) {
  const { volumeMounts = [], securityContext } = spec.containers[0];
  const security = { ...spec.securityContext, ...securityContext };
  const volumeAt = (mount) => spec.volumes.find(({ name }) => name === mount?.name);
  const writable = volumeMounts.filter((mount) => volumeAt(mount).emptyDir).map(({ mountPath }) => mountPath);
  const switchUser = hasAllUsers();

  for (const path of ["/dev", "/proc", "/tmp", ...writable]) mkdirSync(join(root, path), { recursive: true });
  for (const path of ["/tmp", ...writable]) chmodSync(join(root, path), 0o777);
  const system = Object.entries(resolverFiles).map(([name, content]) => [`/etc/${name}`, content]);
  for (const [path, content] of [[entry, ""], ...system, ...files]) {
    const volume = volumeAt(volumeMounts.find(({ mountPath }) => `${path}/`.startsWith(`${mountPath}/`)));
    const mode = (volume?.secret ?? volume?.configMap ?? volume?.projected)?.defaultMode ?? 0o644;
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: security.fsGroup ? mode | 0o440 : mode });
    if (switchUser && security.fsGroup) chownSync(join(root, path), 0, security.fsGroup);
  }

  const user = switchUser
    ? `${security.runAsUser ?? imageUser}:${security.fsGroup ?? security.runAsGroup ?? imageUser}`
    : "";
  const mode = security.readOnlyRootFilesystem ? "ro" : "rw";
  return ["unshare", "--mount", "sh", "-c", enter, "sh", root, binary, entry, user, mode, ...writable, "--", ...argv];
}
