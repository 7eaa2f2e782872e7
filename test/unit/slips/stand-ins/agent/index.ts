// A stand-in for the backup agent. It takes the request, the keys and the volumes from the product's own pod, and
// follows the agent's real rules for owners, names, catalogs, targets and retention. It copies and seals nothing: a
// file is an object with the garden's records, and names the public keys that it is `sealedTo`.
import { AgentFailure, REQUEST_VARIABLE, SECRET_FILES } from "../../../../../src/backup-agent/index.ts";
import { secretText } from "../../../../../src/kube/secret-data.ts";
import { isDead, volumePath } from "../etcd.ts";
import { list, prepare, verify } from "./reading.ts";
import { inspect, swap } from "./volumes.ts";
import { backup, mark, ship } from "./writing.ts";

const TASKS = { list, verify, prepare, inspect, swap, mark, backup, ship };
const PATH_FIELDS = ["store", "into", "survivor", "volume"];

const sourcesOf = ({ secret, projected }) =>
  secret ? [{ name: secret.secretName }] : (projected?.sources.flatMap((source) => source.secret ?? []) ?? []);

/** Whether a kubelet could mount all that the pod needs. */
export function canStart(site, { metadata: { namespace }, spec }) {
  return (spec.volumes ?? []).every((volume) => {
    const name = volume.persistentVolumeClaim?.claimName;
    const claim = name && site.storage.get("PersistentVolumeClaim", namespace, name);
    if (name) return claim && !claim.metadata.deletionTimestamp && !isDead(site, claim);
    return sourcesOf(volume).every(({ name, optional }) => optional || site.storage.get("Secret", namespace, name));
  });
}

function mountsOf({ storage }, { metadata: { namespace }, spec }) {
  return spec.containers[0].volumeMounts.map(({ name, mountPath }) => {
    const volume = spec.volumes.find((one) => one.name === name);
    const claim = volume.persistentVolumeClaim?.claimName;
    return {
      mountPath,
      path: claim && volumePath(storage.get("PersistentVolumeClaim", namespace, claim)),
      secrets: sourcesOf(volume).map(({ name }) => storage.get("Secret", namespace, name)),
    };
  });
}

/** The request's fields, with the paths of the disk, and the text of each of the `SECRET_FILES`. */
function agentIn(site, pod) {
  const mounts = mountsOf(site, pod);
  const { value } = pod.spec.containers[0].env.find(({ name }) => name === REQUEST_VARIABLE);
  const agent = { ...JSON.parse(value.replaceAll("$$", "$")), site, secrets: {}, exportsThen: site.world.files };
  for (const field of PATH_FIELDS.filter((one) => agent[one]?.startsWith("/"))) {
    const { mountPath, path } = mounts.find(
      (mount) => mount.path && `${agent[field]}/`.startsWith(`${mount.mountPath}/`),
    );
    agent[field] = agent[field].replace(mountPath, path);
  }
  const { secrets } = mounts.find(({ mountPath }) => mountPath === agent.folders.secrets);
  for (const [name, file] of Object.entries(SECRET_FILES)) {
    agent.secrets[name] = secrets.map((secret) => secretText(secret, file)).find(Boolean);
  }
  return agent;
}

/** Does the pod's task at once, and gives the agent's report. The shipper does one round. */
export function runAgent(site, pod) {
  const agent = agentIn(site, pod);
  try {
    const result = TASKS[agent.task](agent);
    site.doneTasks.push(agent);
    return { result };
  } catch (error) {
    if (!(error instanceof AgentFailure)) throw error;
    return { failure: { code: error.code, message: error.message } };
  }
}
