import { valueAt } from "../../../../imports/index.ts";
import { isFields, sourceOfFile, volumeOfFile } from "../../../../kube/index.ts";
import type { OutsideValue } from "../../../../operation/index.ts";
import { readSecretKey } from "../../common/secrets.ts";
import { SIGNING_KEY_FLAG, TOKENS, WEBHOOK_PLUGINS } from "../../control-plane/index.ts";
import { readConfiguration, type RunningChart } from "./chart.ts";
import { fromSecret, joinBlocks, unlessEmpty, type ImportsBlock } from "./described.ts";
import { flagReader, isTrue, type FlagReader } from "./flags.ts";

/** The API server's `componentConfiguration`, but for etcd and certificates. */
export async function describeApiServer(chart: RunningChart): Promise<ImportsBlock> {
  const flags = flagReader(chart.deployments.apiserver);
  const [admission, audit] = await Promise.all([describeAdmission(chart, flags), describeAudit(chart, flags)]);
  return joinBlocks({ ...plainFields(flags), admission: admission.fields, audit: audit.fields }, [admission, audit]);
}

function plainFields({ text, number, list }: FlagReader): object {
  const gates = list("feature-gates")?.map((gate) => gate.split("=").map((part) => part.trim()));
  const caches = list("watch-cache-sizes")?.map((cache) => {
    const [, resource, apiGroup, size] = /^([^.#]*)\.?([^#]*)#?(.*)$/.exec(cache) ?? [];
    return { apiGroup, resource, size: Number(size) };
  });
  const minTimeout = text("min-request-timeout");
  return {
    workloadIdentity: {
      // Without a signing key, workload identity is off. An issuer in the imports would turn it on.
      issuer: text(SIGNING_KEY_FLAG) && text("workload-identity-token-issuer"),
      minExpiration: text("workload-identity-token-min-expiration"),
      maxExpiration: text("workload-identity-token-max-expiration"),
    },
    featureGates: gates && Object.fromEntries(gates.map(([name, on = ""]) => [name, isTrue(on)])),
    goAwayChance: number("goaway-chance"),
    http2MaxStreamsPerConnection: number("http2-max-streams-per-connection"),
    shutdownDelayDuration: text("shutdown-delay-duration"),
    requests: unlessEmpty({
      maxNonMutatingInflight: number("max-requests-inflight"),
      maxMutatingInflight: number("max-mutating-requests-inflight"),
      minTimeout: minTimeout && `${minTimeout}s`,
      timeout: text("request-timeout"),
    }),
    watchCacheSize: caches && { resources: caches },
    shootAdminKubeconfigMaxExpiration: text("shoot-admin-kubeconfig-max-expiration"),
    shootViewerKubeconfigMaxExpiration: text("shoot-viewer-kubeconfig-max-expiration"),
    shootCredentialsRotationInterval: text("shoot-credentials-rotation-interval"),
    logLevel: text("log-level"),
    logFormat: text("log-format"),
    logVerbosity: number("v"),
  };
}

/** The field that wraps a kubeconfig which the pod reads from a Secret. */
async function describeKubeconfig(
  { runtime, deployments }: RunningChart,
  path: string | undefined,
  name: string,
): Promise<{ kubeconfig?: object; outside: OutsideValue[] }> {
  const source = sourceOfFile(deployments.apiserver, path);
  const text = await readSecretKey(runtime, source);
  if (!source || text === undefined) return { outside: [] };
  const value = fromSecret(`${name}.kubeconfig`, source, text);
  return { kubeconfig: { spec: { config: { kubeconfig: { fromFile: value.file } } } }, outside: [value] };
}

async function describeAdmission(chart: RunningChart, { list }: FlagReader): Promise<ImportsBlock> {
  const configuration = await readConfiguration(chart, "apiserver", "admission-control-config-file");
  const plugins = Array.isArray(configuration?.plugins) ? configuration.plugins.filter(isFields) : [];
  const tokens = volumeOfFile(chart.deployments.apiserver, TOKENS)?.volume.projected?.sources ?? [];
  const webhooks = await Promise.all(
    WEBHOOK_PLUGINS.map(async ({ type, plugin }) => {
      const entry = plugins.find(({ name }) => name === plugin);
      const path = valueAt(entry, ["configuration", "kubeConfigFile"]);
      const { kubeconfig, outside } = await describeKubeconfig(chart, path?.toString(), `${type}-webhook`);
      const token = tokens.find(
        (source) => source.serviceAccountToken?.path === `${type}-webhook-token`,
      )?.serviceAccountToken;
      const tokenProjection = token && { enabled: true, ...token, path: undefined };
      const field = [`${type}Webhook`, unlessEmpty({ kubeconfig, tokenProjection })] as const;
      return { field, outside, replaces: kubeconfig && entry };
    }),
  );
  const others = plugins.filter((entry) => !webhooks.some(({ replaces }) => replaces === entry));
  const fields = unlessEmpty({
    enableAdmissionPlugins: list("enable-admission-plugins"),
    disableAdmissionPlugins: list("disable-admission-plugins"),
    plugins: unlessEmpty(others),
    ...Object.fromEntries(webhooks.map(({ field }) => field)),
  });
  return { fields, outside: webhooks.flatMap(({ outside }) => outside) };
}

async function describeAudit(chart: RunningChart, flags: FlagReader): Promise<ImportsBlock> {
  const { text, number } = flags;
  const [policy, { kubeconfig, outside }] = await Promise.all([
    readConfiguration(chart, "apiserver", "audit-policy-file"),
    describeKubeconfig(chart, text("audit-webhook-config-file"), "audit-webhook"),
  ]);
  const log = text("audit-log-path") && {
    path: text("audit-log-path"),
    format: text("audit-log-format"),
    maxAge: number("audit-log-maxage"),
    maxBackup: number("audit-log-maxbackup"),
    maxSize: number("audit-log-maxsize"),
    ...backendFields(flags, "audit-log"),
  };
  const webhook = kubeconfig && {
    kubeconfig,
    initialBackoff: text("audit-webhook-initial-backoff"),
    ...backendFields(flags, "audit-webhook"),
  };
  return { fields: unlessEmpty({ policy, log, webhook }), outside };
}

function backendFields({ text, number, boolean }: FlagReader, prefix: string): object {
  return {
    mode: text(`${prefix}-mode`),
    version: text(`${prefix}-version`),
    batchBufferSize: number(`${prefix}-batch-buffer-size`),
    batchMaxSize: number(`${prefix}-batch-max-size`),
    batchMaxWait: text(`${prefix}-batch-max-wait`),
    batchThrottleEnable: boolean(`${prefix}-batch-throttle-enable`),
    batchThrottleQPS: number(`${prefix}-batch-throttle-qps`),
    batchThrottleBurst: number(`${prefix}-batch-throttle-burst`),
    truncateEnabled: boolean(`${prefix}-truncate-enabled`),
    truncateMaxBatchSize: number(`${prefix}-truncate-max-batch-size`),
    truncateMaxEventSize: number(`${prefix}-truncate-max-event-size`),
  };
}
