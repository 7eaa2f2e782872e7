// The pod of the backup agent, and the Secret that brings the agent's script, its keys and the store's credentials.
import type { V1Affinity } from "@kubernetes/client-node";
import gte from "semver/functions/gte.js";
import {
  agentScript,
  REQUEST_VARIABLE,
  SECRET_FILES,
  type AgentTasks,
  type EncryptionKey,
  type EtcdEndpoint,
  type TaskName,
} from "../../../../backup-agent/index.ts";
import { formatImage } from "../../../../imports/index.ts";
import {
  literalEnv,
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
import { componentMetadata, SEALED_EXPORTS, type GardenComponent } from "../../common/names.ts";
import { gardenPod } from "../../common/pods.ts";
import { ETCD_CLIENT, ETCD_URL } from "../names.ts";
import type { EtcdSettings, Store } from "../settings.ts";
import { ourPriorityClass } from "./priority.ts";
import { storeAccess, storePath, storeSecretValues } from "./store-access.ts";

/** A pod gets only the part that its task needs. See `SECRET_FILES`. */
export interface AgentKeys {
  recipients?: readonly string[];
  /** Without it, a pod that writes to the store gets the text that the cluster holds, if there is one. */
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
  /** See `AgentRequest.reportFile`. */
  reportFile?: string;
  /** Further fields of the pod and of the agent's container. */
  pod?: Partial<Pod>;
  container?: Partial<Container>;
}

export const AGENT_CONTAINER = "agent";
export const ETCD_ENDPOINT: EtcdEndpoint = { url: ETCD_URL, tlsFolder: "/var/etcd/ssl/client", admissionMs: 45_000 };

const TOOLS = scratchMount("tools", "/tools");
const SCRATCH = scratchMount("scratch", "/scratch");
const SECRETS = "/agent";
const SCRIPT = "agent.mjs";
const PROGRAMS = "/usr/local/bin";
const RESOURCES = { requests: { cpu: "50m", memory: "128Mi" } };

function restores({ task }: AgentCall): boolean {
  return task === "verify" || task === "prepare";
}

function programsFor(call: AgentCall, version: string): string[] {
  const snapshotTool = gte(version, "3.5.0") ? "etcdutl" : "etcdctl";
  return restores(call) ? ["etcd", snapshotTool] : when("etcd" in call, ...new Set(["etcdctl", snapshotTool]));
}

function writes(call: AgentCall): boolean {
  return "rules" in call;
}

function secretsMount(source: Secret, call: AgentCall): Mount {
  const file = SECRET_FILES.sealedExports;
  const kept = { secret: { name: SEALED_EXPORTS.name, optional: true, items: [{ key: file, path: file }] } };
  const exports = when(writes(call) && source.data?.[file] === undefined, kept);
  const sources = [{ secret: { name: source.metadata.name } }, ...exports];
  return { path: SECRETS, source, volume: { name: "agent", projected: { sources } } };
}

function secretValues({ keys }: AgentContext, call: AgentCall, options: AgentPodOptions) {
  const { privateKeys = restores(call) } = options;
  const lines = (list: readonly string[] = []) => list.map((line) => `${line}\n`).join("") || undefined;
  return {
    ...storeSecretValues(call.store),
    [SCRIPT]: agentScript(),
    ...(writes(call) && {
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
  const { etcdPrograms = programsFor(call, context.version), mounts = [], affinity, reportFile } = options;
  const files = secret(componentMetadata(component, name), secretValues(context, call, options));
  const access = storeAccess(call.store, { name, folder: SECRETS }, writes(call));
  const folders = { tools: TOOLS.path, scratch: SCRATCH.path, secrets: SECRETS };
  const foreignKubeApiServer = (restores(call) && context.etcd.foreignKubeApiServer) || undefined;
  const request = JSON.stringify({ ...call, foreignKubeApiServer, store: storePath(call.store), folders, reportFile });
  const agent: Container = {
    name: AGENT_CONTAINER,
    image: formatImage(context.etcd.node),
    // Node's images keep the program in different places, and all start it from their entry point.
    args: [`${SECRETS}/${SCRIPT}`],
    env: [...literalEnv({ [REQUEST_VARIABLE]: request }), ...access.env],
    envFrom: access.envFrom,
    resources: RESOURCES,
    mounts: [
      { ...TOOLS, writable: false },
      SCRATCH,
      secretsMount(files, call),
      ...when("etcd" in call, { path: ETCD_ENDPOINT.tlsFolder, volume: secretVolume(ETCD_CLIENT) }),
      ...access.mounts,
      ...mounts,
    ],
    ...options.container,
  };
  const { serviceAccountName, podLabels } = call.store.workloadIdentity ?? {};
  const pod = gardenPod(context.etcd.pods, {
    priorityClassName: context.etcd.pods.priorityClassName ?? ourPriorityClass(component),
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
