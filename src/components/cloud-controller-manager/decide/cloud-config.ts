import type { V1ConfigMap } from "@kubernetes/client-node";
import { DocumentError, type Findings } from "../../../imports/index.ts";
import type { Manifest } from "../../../kube/index.ts";
import { configMap } from "../../../manifests/index.ts";
import { CLOUD_CONFIG_KEY, CLOUD_CONFIG_MAP, MANAGED_CLOUD_CONFIG_MAP } from "../names.ts";
import { OpenshiftManagedConfigNamespace } from "../names.ts";
import type { Inputs } from "../observe/index.ts";
import { imported, report, type Origin } from "../settings/origin.ts";

type ConfigInputs = Pick<Inputs, "cloudConfig" | "platform" | "infrastructure" | "serviceNetwork" | "featureGates">;

/**
 * Turns the user's cloud config into the ConfigMap that the pods mount. `published` is the copy for other operators. If
 * the config is invalid, reports why and returns undefined.
 */
export async function cloudConfigReconciler(
  namespace: string,
  inputs: ConfigInputs,
  findings: Findings,
): Promise<{ synced: Manifest<V1ConfigMap>; published?: Manifest<V1ConfigMap> } | undefined> {
  const { publishesConfig, configFiles = {}, type } = inputs.platform;
  const publishing = publishesConfig && inputs.featureGates.has(publishesConfig.gate) ? publishesConfig : undefined;
  const { origin, ...source } = inputs.cloudConfig;
  const content = source.content ?? (publishing && { data: { [CLOUD_CONFIG_KEY]: publishing.emptySource } });
  const key = content?.data?.[CLOUD_CONFIG_KEY] === undefined && source.key ? source.key : CLOUD_CONFIG_KEY;
  const { [key]: text, ...others } = content?.data ?? {};
  if (text === undefined && key === source.key) {
    report(findings, "error", origin, content ? `has no key ${key}, which the Infrastructure names` : "does not exist");
    return undefined;
  }
  if (!source.content) report(findings, "warn", origin, "does not exist, and counts as empty");

  const within = origin.source ? { ...origin, source: `${origin.source}, key ${key}` } : origin;
  const result = await transform(text ?? "", within, inputs, findings);
  const data = { ...others, [CLOUD_CONFIG_KEY]: result ?? "" };
  const missing = Object.keys(configFiles).filter((name) => !(name in { ...data, ...content?.binaryData }));
  for (const name of missing) {
    const field = { ...origin, ...imported("cloudConfig", name) };
    report(findings, "error", field, `${name} is required on this ${type} cloud`);
  }
  if (result === undefined || missing.length > 0) return undefined;

  const { binaryData, immutable } = content ?? {};
  const copy = (namespace: string, name: string) => ({
    ...configMap({ namespace, name }, data),
    ...(binaryData && { binaryData }),
    ...(immutable && { immutable }),
  });
  return {
    synced: copy(namespace, CLOUD_CONFIG_MAP),
    published: publishing && copy(OpenshiftManagedConfigNamespace, MANAGED_CLOUD_CONFIG_MAP),
  };
}

async function transform(
  text: string,
  origin: Origin,
  { platform, infrastructure: { platformStatus, platformSpec }, serviceNetwork, featureGates }: ConfigInputs,
  findings: Findings,
): Promise<string | undefined> {
  const reportAt = (severity: "error" | "warn", message: string, line?: number) =>
    report(findings, severity, origin, line === undefined ? message : `line ${line}: ${message}`);
  try {
    return await platform.transform(text.replace(/^\uFEFF/, ""), {
      azureCloudName: platformStatus.azure?.cloudName,
      vsphere: { spec: platformSpec?.vsphere, status: platformStatus.vsphere },
      serviceNetwork,
      featureGates,
      warn: (message, line) => reportAt("warn", message, line),
    });
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    reportAt("error", error.message, error.line);
    return undefined;
  }
}
