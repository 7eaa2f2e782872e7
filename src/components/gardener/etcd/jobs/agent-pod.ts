// The pod of the backup agent, and the Secret that brings the agent's script, its keys and the store's credentials.
import type { V1Affinity } from "@kubernetes/client-node";
import {
  REQUEST_VARIABLE,
  SECRET_FILES,
  type AgentTasks,
  type EncryptionKey,
  type EtcdEndpoint,
  type TaskName,
} from "../../../../backup-agent/protocol.ts";
import { formatImage } from "../../../../imports/index.ts";
import {
  literalEnv,
  mount,
  scratchMount,
  secret,
  secretVolume,
  when,
  type Container,
  type Mount,
  type Pod,
  type Secret,
} from "../../../../manifests/index.ts";
import { imageAt } from "../../common/images.ts";
import { componentMetadata, type GardenComponent } from "../../common/names.ts";
import { gardenPod } from "../../common/pods.ts";
import { ETCD_CLIENT, ETCD_URL } from "../names.ts";
import type { EtcdSettings, Store } from "../settings.ts";
import { storeAccess, storePath, storeSecretValues } from "./store-access.ts";

/** A pod gets only the part that its task needs. See `SECRET_FILES`. */
export interface AgentKeys {
  recipients?: readonly string[];
  sealedExports?: string;
  identities?: readonly string[];
  encryptionKeys?: readonly EncryptionKey[];
}

export interface AgentContext {
  etcd: EtcdSettings;
  /** The version of etcd whose programs the agent runs. */
  version: string;
  keys: AgentKeys;
}

/** A request, without what the pod's layout decides. A task that reads etcd is given `ETCD_ENDPOINT`. */
export type AgentCall<Name extends TaskName = TaskName> = {
  [Task in Name]: AgentTasks[Task]["request"] & { task: Task; store: Store };
}[Name];

export interface AgentPodOptions {
  /** Further volumes, such as a member's claim. */
  mounts?: readonly Mount[];
  affinity?: V1Affinity;
  /** Which of etcd's programs are copied into the pod. The default depends on the task. */
  etcdPrograms?: readonly string[];
  /** Whether the pod gets the private age keys and the encryption keys. Default: for `verify` and `prepare`. */
  privateKeys?: boolean;
  /** Further fields of the pod and of the agent's container. */
  pod?: Partial<Pod>;
  container?: Partial<Container>;
}

export const AGENT_CONTAINER = "agent";
export const ETCD_ENDPOINT: EtcdEndpoint = { url: ETCD_URL, tlsFolder: "/var/etcd/ssl/client" };

const TOOLS = scratchMount("tools", "/tools");
const SCRATCH = scratchMount("scratch", "/scratch");
const SECRETS = "/agent";
const SCRIPT = "agent.mjs";
const PROGRAMS = "/usr/local/bin";
const RESOURCES = { requests: { cpu: "50m", memory: "128Mi" } };
/** etcd 3.4 has no etcdutl, and rclone copies those programs that it finds. */
const ETCD_PROGRAMS: Partial<Record<TaskName, readonly string[]>> = {
  backup: ["etcdctl", "etcdutl"],
  ship: ["etcdctl", "etcdutl"],
  verify: ["etcd", "etcdctl", "etcdutl"],
  prepare: ["etcd", "etcdctl", "etcdutl"],
};

function secretValues({ keys }: AgentContext, call: AgentCall, options: AgentPodOptions) {
  const { privateKeys = call.task === "verify" || call.task === "prepare" } = options;
  const lines = (list: readonly string[] = []) => list.map((line) => `${line}\n`).join("") || undefined;
  return {
    ...storeSecretValues(call.store),
    [SCRIPT]: "",
    ...("rules" in call && {
      [SECRET_FILES.recipients]: lines(keys.recipients),
      [SECRET_FILES.sealedExports]: keys.sealedExports,
    }),
    ...(privateKeys && {
      [SECRET_FILES.identities]: lines(keys.identities),
      [SECRET_FILES.encryptionKeys]: JSON.stringify(keys.encryptionKeys ?? []),
    }),
  };
}

/** The images have no shell. rclone is a static program, so its copy also runs in etcd's image. */
function copySteps({ etcd, version }: AgentContext, etcdPrograms: readonly string[]): Container[] {
  // Only `--metadata` keeps a program executable. With the id -1, rclone does not try to keep root as its owner.
  const flags = ["--config=/dev/null", "--copy-links", "--metadata", "--metadata-set=uid=-1", "--metadata-set=gid=-1"];
  const step = (name: string, image: string, folder: string, programs: readonly string[]): Container => ({
    name,
    image,
    command: [
      `${folder}/rclone`,
      "copy",
      ...flags,
      ...programs.map((one) => `--include=/${one}`),
      PROGRAMS,
      TOOLS.path,
    ],
    resources: RESOURCES,
    mounts: [TOOLS],
  });
  return [
    step("copy-rclone", formatImage(etcd.rclone), PROGRAMS, ["rclone"]),
    ...when(etcdPrograms.length > 0, step("copy-etcd", imageAt(etcd.image, version), TOOLS.path, etcdPrograms)),
  ];
}

/** The pod that runs this call, and its Secret, which gets `name`. The pod has no token for the Kubernetes API. */
export function agentPod(
  context: AgentContext,
  call: AgentCall,
  { name, component, ...options }: AgentPodOptions & { name: string; component: GardenComponent },
): { pod: Pod; secret: Secret } {
  const { etcdPrograms = ETCD_PROGRAMS[call.task] ?? [], mounts = [], affinity } = options;
  const files = secret(componentMetadata(component, name), secretValues(context, call, options));
  const access = storeAccess(call.store, { name, folder: SECRETS });
  const folders = { tools: TOOLS.path, scratch: SCRATCH.path, secrets: SECRETS };
  const request = JSON.stringify({ ...call, store: storePath(call.store), folders });
  const agent: Container = {
    name: AGENT_CONTAINER,
    image: formatImage(context.etcd.node),
    // Node's images keep the program in different places, and all start it from their entry point.
    args: [`${SECRETS}/${SCRIPT}`],
    env: [...literalEnv({ HOME: SCRATCH.path, [REQUEST_VARIABLE]: request }), ...access.env],
    envFrom: access.envFrom,
    resources: RESOURCES,
    mounts: [
      { ...TOOLS, writable: false },
      SCRATCH,
      mount(files, SECRETS, { volume: "agent" }),
      ...when("etcd" in call, { path: ETCD_ENDPOINT.tlsFolder, volume: secretVolume(ETCD_CLIENT) }),
      ...access.mounts,
      ...mounts,
    ],
    ...options.container,
  };
  const { serviceAccountName, podLabels } = call.store.workloadIdentity ?? {};
  const pod = gardenPod(context.etcd.pods, {
    serviceAccountName,
    labels: podLabels,
    affinity,
    checksumAnnotation: "checksum/agent",
    initContainers: copySteps(context, etcdPrograms),
    containers: [agent],
    ...options.pod,
  });
  return { pod, secret: files };
}
