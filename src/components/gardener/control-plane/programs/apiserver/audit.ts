import { posix } from "node:path";
import type { Audit } from "../../../../../../schemas/gardener/types.ts";
import { parseDuration } from "../../../../../imports/index.ts";
import { configMap, mount, scratchMount, secret, type Flags } from "../../../../../manifests/index.ts";
import { stableYaml } from "../../../../../operation/index.ts";
import { NAMESPACE } from "../../../common/names.ts";
import { metadataOf } from "../../metadata.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import { folderOf, mountedSettings, type Feature } from "../mounts.ts";

/** The API server's audit policy and backends. */
export function auditFeatures(settings: ControlPlaneSettings): Feature[] {
  const { audit = {} } = settings.imports.gardenerAPIServer.componentConfiguration;
  const policy = { apiVersion: "audit.k8s.io/v1", kind: "Policy", ...(audit.policy ?? defaultPolicy(settings)) };
  const folder = folderOf("apiserver", "audit");
  const source = configMap(metadataOf("apiserver", "gardener-audit-policy-config"), {
    "audit-policy.yaml": stableYaml(policy),
  });
  return [
    { flags: { "audit-policy-file": `${folder}/audit-policy.yaml` }, mounts: [mount(source, folder)] },
    ...(audit.log ? [logBackend(settings, audit.log)] : []),
    ...(audit.webhook ? [webhookBackend(settings, audit.webhook)] : []),
  ];
}

function logBackend({ programs }: ControlPlaneSettings, log: NonNullable<Audit["log"]>): Feature {
  const flags = {
    ...backendFlags("log", log),
    "audit-log-path": log.path,
    "audit-log-format": log.format,
    "audit-log-maxage": log.maxAge,
    "audit-log-maxbackup": log.maxBackup,
    "audit-log-maxsize": log.maxSize,
  };
  const usersOwn = programs.apiserver.deployment.additionalVolumeMounts?.some(({ mountPath }) =>
    log.path.startsWith(posix.join(mountPath, "/")),
  );
  if (log.path === "-" || usersOwn) return { flags, mounts: [] };
  // The root file system is read-only.
  return { flags, mounts: [scratchMount("gardener-audit-log", posix.dirname(log.path))] };
}

function webhookBackend({ webhookKubeconfigs }: ControlPlaneSettings, webhook: NonNullable<Audit["webhook"]>): Feature {
  const folder = folderOf("apiserver", "auditwebhook");
  const key = "audit-webhook-config.yaml";
  const source = secret(metadataOf("apiserver", "gardener-audit-webhook-config"), { [key]: webhookKubeconfigs.audit });
  const flags = {
    ...backendFlags("webhook", webhook),
    "audit-webhook-config-file": `${folder}/${key}`,
    "audit-webhook-initial-backoff": webhook.initialBackoff,
  };
  return { flags, mounts: [mountedSettings(source, folder)] };
}

/** The API server refuses a zero in these, so zero stands for its default, as it did in 2022. */
function backendFlags(name: string, backend: Omit<NonNullable<Audit["webhook"]>, "kubeconfig">): Flags {
  const { batchMaxWait = "0" } = backend;
  const flags = {
    mode: backend.mode,
    version: backend.version,
    "batch-buffer-size": backend.batchBufferSize || undefined,
    "batch-max-size": backend.batchMaxSize || undefined,
    "batch-max-wait": parseDuration(batchMaxWait) > 0 ? batchMaxWait : undefined,
    "batch-throttle-enable": backend.batchThrottleEnable,
    "batch-throttle-qps": backend.batchThrottleQPS || undefined,
    "batch-throttle-burst": backend.batchThrottleBurst || undefined,
    "truncate-enabled": backend.truncateEnabled,
    "truncate-max-batch-size": backend.truncateMaxBatchSize || undefined,
    "truncate-max-event-size": backend.truncateMaxEventSize || undefined,
  };
  return Object.fromEntries(Object.entries(flags).map(([flag, value]) => [`audit-${name}-${flag}`, value]));
}

/** Records who changed what, without the steady traffic of machines. */
function defaultPolicy({ programs }: ControlPlaneSettings): NonNullable<Audit["policy"]> {
  const account = (namespace: string) => (name: string) => `system:serviceaccount:${namespace}:${name}`;
  const { access, deployment } = programs["controller-manager"];
  const system = ["apiserver", "gardener-resource-manager", "kube-aggregator", "kube-controller-manager"];
  const users = [
    "gardener",
    "kubelet",
    ...[...system, "kube-proxy", "kube-scheduler"].map((name) => `system:${name}`),
    access.user ?? account(NAMESPACE)(deployment.serviceAccountName),
    account(NAMESPACE)("gardener-metrics-exporter"),
    ...["generic-garbage-collector", "namespace-controller"].map(account("kube-system")),
    ...["garden.sapcloud.io", "gardener.cloud"].flatMap((domain) =>
      ["", ":prometheus", ":kube-state-metrics"].map((suffix) => `${domain}:monitoring${suffix}`),
    ),
  ];
  return {
    rules: [
      { level: "None", userGroups: ["system:nodes"] },
      { level: "None", users },
      { level: "None", nonResourceURLs: ["/healthz*", "/version", "/openapi/*", "/swagger*"] },
      { level: "None", resources: [{ group: "", resources: ["events"] }] },
      { level: "None", verbs: ["get", "list", "watch"] },
      { level: "Metadata" },
    ],
  };
}
