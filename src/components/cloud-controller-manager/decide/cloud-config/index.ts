import type { V1ConfigMap } from "@kubernetes/client-node";
import type { Infrastructure } from "../../../../../schemas/cloud-controller-manager/types.ts";
import type { Findings } from "../../../../imports/findings.ts";
import { configMapRef, type Manifest } from "../../../../kube/objects.ts";
import type { ClusterReader } from "../../../../kube/reader.ts";
import { configMap } from "../../../../manifests/objects.ts";
import { CloudConfigError } from "./transformation.ts";
import type { InfrastructureObject } from "../../observe/cluster-inputs.ts";
import {
  CLOUD_CA_KEY,
  CLOUD_CONFIG_KEY,
  CLOUD_CONFIG_MAP,
  ENDPOINTS_KEY,
  MANAGED_CLOUD_CONFIG_MAP,
} from "../../names.ts";
import { OpenshiftConfigNamespace, OpenshiftManagedConfigNamespace } from "../../names.ts";
import { imported, readFrom, report, type Origin } from "../../settings/origin.ts";
import type { Platform } from "../../objects/platform.ts";
import type { Settings } from "../../settings/index.ts";

export interface CloudConfigSource {
  origin: Origin;
  /** Undefined if the ConfigMap that the Infrastructure names does not exist. */
  content: Pick<V1ConfigMap, "data" | "binaryData" | "immutable"> | undefined;
  /** The key that holds the config where `cloud.conf` is absent. */
  key?: string;
}

export interface CloudConfigInputs {
  platform: Platform;
  infrastructure: Infrastructure;
  serviceNetwork: readonly string[];
  featureGates: ReadonlySet<string>;
}

export function importedSource({
  config,
  caBundle,
  endpoints,
}: NonNullable<Settings["cloudConfig"]>): CloudConfigSource {
  const extra = { ...(caBundle && { [CLOUD_CA_KEY]: caBundle }), ...(endpoints && { [ENDPOINTS_KEY]: endpoints }) };
  return { origin: imported("cloudConfig", "config"), content: { data: { [CLOUD_CONFIG_KEY]: config, ...extra } } };
}

export async function readSource(
  cluster: ClusterReader,
  platform: Platform,
  infrastructure: InfrastructureObject | undefined,
): Promise<CloudConfigSource> {
  const { name, key } = infrastructure?.spec?.cloudConfig ?? {};
  if (platform.prefersManagedConfig) {
    const ref = configMapRef(OpenshiftManagedConfigNamespace, MANAGED_CLOUD_CONFIG_MAP);
    const content = await cluster.get<V1ConfigMap>(ref);
    if (content) return { origin: readFrom(ref, "cloudConfig"), content, key };
  }
  if (!name) return { origin: imported("cloudConfig"), content: {} };
  const ref = configMapRef(OpenshiftConfigNamespace, name);
  return { origin: readFrom(ref, "cloudConfig"), content: await cluster.get<V1ConfigMap>(ref), key };
}

/** Turns the user's cloud config into the ConfigMap that the pods mount. */
export class CloudConfigReconciler {
  private readonly namespace: string;
  private readonly findings: Findings;

  constructor(namespace: string, findings: Findings) {
    this.namespace = namespace;
    this.findings = findings;
  }

  /** `published` is the copy for other operators. Gives undefined after reporting why the config is bad. */
  async reconcile(
    source: CloudConfigSource,
    inputs: CloudConfigInputs,
  ): Promise<{ synced: Manifest<V1ConfigMap>; published?: Manifest<V1ConfigMap> } | undefined> {
    const { publishesConfig, configFiles = {}, type } = inputs.platform;
    const publishing = publishesConfig && inputs.featureGates.has(publishesConfig.gate) ? publishesConfig : undefined;
    const { origin } = source;
    const content = source.content ?? (publishing && { data: { [CLOUD_CONFIG_KEY]: publishing.emptySource } });
    const key = content?.data?.[CLOUD_CONFIG_KEY] === undefined && source.key ? source.key : CLOUD_CONFIG_KEY;
    const { [key]: text, ...others } = content?.data ?? {};
    if (text === undefined && key === source.key) {
      const fault = content ? `has no key ${key}, which the Infrastructure names` : "does not exist";
      report(this.findings, "error", origin, fault);
      return undefined;
    }
    if (!source.content) report(this.findings, "warn", origin, "does not exist, and counts as empty");

    const within = origin.source ? { ...origin, source: `${origin.source}, key ${key}` } : origin;
    const result = await this.transform(text ?? "", within, inputs);
    const data = { ...others, [CLOUD_CONFIG_KEY]: result ?? "" };
    const lacking = Object.keys(configFiles).filter((name) => !(name in { ...data, ...content?.binaryData }));
    for (const name of lacking) {
      report(
        this.findings,
        "error",
        { ...origin, ...imported("cloudConfig", name) },
        `${name} is required on this ${type} cloud`,
      );
    }
    if (result === undefined || lacking.length > 0) return undefined;

    const { binaryData, immutable } = (content ?? {}) as V1ConfigMap;
    const copy = (namespace: string, name: string) => ({
      ...configMap({ namespace, name }, data),
      ...(binaryData && { binaryData }),
      ...(immutable && { immutable }),
    });
    return {
      synced: copy(this.namespace, CLOUD_CONFIG_MAP),
      published: publishing && copy(OpenshiftManagedConfigNamespace, MANAGED_CLOUD_CONFIG_MAP),
    };
  }

  private async transform(text: string, origin: Origin, inputs: CloudConfigInputs): Promise<string | undefined> {
    const say = (severity: "error" | "warn", message: string, line?: number) =>
      report(this.findings, severity, origin, line === undefined ? message : `line ${line}: ${message}`);
    const { platform, infrastructure, serviceNetwork, featureGates } = inputs;
    const { platformStatus, platformSpec } = infrastructure;
    try {
      return await platform.transform(text.replace(/^\uFEFF/, ""), {
        azureCloudName: platformStatus.azure?.cloudName,
        vsphere: { spec: platformSpec?.vsphere, status: platformStatus.vsphere },
        serviceNetwork,
        featureGates,
        warn: (message, line) => say("warn", message, line),
      });
    } catch (error) {
      if (!(error instanceof CloudConfigError)) throw error;
      say("error", error.message, error.line);
      return undefined;
    }
  }
}
