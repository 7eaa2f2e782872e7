// Reads, from OpenShift's configuration objects, each input that the imports leave out.
import type { V1ConfigMap } from "@kubernetes/client-node";
import type { Infrastructure } from "../../../../schemas/cloud-controller-manager/types.ts";
import { ianaCipherSuites, sameVersion, TLS_PROFILES, TLS_VERSIONS } from "../../../imports/index.ts";
import type { Findings, TlsSettings } from "../../../imports/index.ts";
import { configMapRef, describeRef, type ClusterReader, type ObjectRef } from "../../../kube/index.ts";
import type { ProxySettings } from "../../../manifests/index.ts";
import { MANAGED_CLOUD_CONFIG_MAP, OpenshiftConfigNamespace, OpenshiftManagedConfigNamespace } from "../names.ts";
import { TRUST_BUNDLE_KEY } from "../names.ts";
import type { Platform } from "../objects/platform.ts";
import { checkInfrastructure } from "../settings/infrastructure.ts";
import { imported, readFrom, report, type CloudConfigSource, type Proxy } from "../settings/origin.ts";

export interface ReadContext {
  cluster: ClusterReader;
  findings: Findings;
}

export interface InfrastructureObject {
  spec?: { cloudConfig?: { name?: string; key?: string }; platformSpec?: Infrastructure["platformSpec"] };
  status?: {
    infrastructureName?: string;
    controlPlaneTopology?: Infrastructure["topology"];
    platformStatus?: Partial<Infrastructure["platformStatus"]>;
  };
}

export function configRef(kind: string): ObjectRef {
  return { apiVersion: "config.openshift.io/v1", kind, name: "cluster" };
}

/** Undefined if the cluster serves the kind Infrastructure but has no such object. That means that it has no cloud. */
export async function infrastructureOf(
  live: InfrastructureObject | undefined,
  { cluster, findings }: ReadContext,
): Promise<Infrastructure | undefined> {
  const ref = configRef("Infrastructure");
  const origin = readFrom(ref, "infrastructure");
  if (!live) {
    if (await cluster.serves(ref.apiVersion, ref.kind)) report(findings, "warn", origin, "does not exist");
    else findings.error(origin.path, `is required, because the ${cluster.label} does not serve ${ref.kind}`);
    return undefined;
  }
  const { infrastructureName: name, controlPlaneTopology: topology, platformStatus } = live.status ?? {};
  if (!platformStatus?.type) {
    report(findings, "error", origin, "has no status.platformStatus.type");
    return undefined;
  }
  const infrastructure = {
    name,
    topology: topology ?? "HighlyAvailable",
    platformStatus: { ...platformStatus, type: platformStatus.type },
    platformSpec: live.spec?.platformSpec,
  };
  checkInfrastructure(infrastructure, origin, findings);
  return infrastructure;
}

export async function readCloudConfig(
  platform: Platform,
  infrastructure: InfrastructureObject | undefined,
  { cluster }: ReadContext,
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

async function readRequired<Model>(
  kind: string,
  field: string,
  { cluster, findings }: ReadContext,
): Promise<Model | undefined> {
  const ref = configRef(kind);
  const live = await cluster.get<Model>(ref);
  if (!live)
    findings.error(imported(field).path, `is required, because the ${cluster.label} has no ${describeRef(ref)}`);
  return live as Model | undefined;
}

export async function readServiceNetwork(reading: ReadContext): Promise<string[]> {
  const network = await readRequired<{ spec?: { serviceNetwork?: string[] } }>("Network", "serviceNetwork", reading);
  return network?.spec?.serviceNetwork ?? [];
}

/** The gates that are enabled for this release. */
export async function readFeatureGates(releaseVersion: string, reading: ReadContext): Promise<string[]> {
  type Entry = { version: string; enabled?: { name: string }[] };
  const live = await readRequired<{ status?: { featureGates?: Entry[] } }>("FeatureGate", "featureGates", reading);
  const entries = live?.status?.featureGates ?? [];
  const entry = entries.find(({ version }) => sameVersion(version, releaseVersion));
  if (live && !entry) {
    const listed = entries.map(({ version }) => version).join(", ") || "none";
    const text = `lists no gates for release ${releaseVersion} (it has: ${listed}); set releaseVersion or featureGates`;
    report(reading.findings, "error", readFrom(configRef("FeatureGate"), "featureGates"), text);
  }
  return entry?.enabled?.map(({ name }) => name) ?? [];
}

export async function readProxy({ cluster, findings }: ReadContext): Promise<Proxy> {
  const live = await cluster.get<{ spec?: { trustedCA?: { name?: string } }; status?: ProxySettings }>(
    configRef("Proxy"),
  );
  const name = live?.spec?.trustedCA?.name;
  if (!name) return { ...live?.status };
  const ref = configMapRef(OpenshiftConfigNamespace, name);
  const origin = readFrom(ref, "proxy", "trustedCA");
  const text = (await cluster.get<V1ConfigMap>(ref))?.data?.[TRUST_BUNDLE_KEY];
  if (!text)
    report(findings, "warn", origin, `is missing or has no ${TRUST_BUNDLE_KEY}; it is left out of the trust bundle`);
  return { ...live.status, trustedCA: { text, origin } };
}

interface APIServerSpec {
  tlsAdherence?: string;
  tlsSecurityProfile?: {
    type?: keyof typeof TLS_PROFILES | "Custom" | "";
    custom?: { minTLSVersion?: string; ciphers?: string[] } | null;
  };
}

export async function readTls({ cluster, findings }: ReadContext): Promise<TlsSettings> {
  const ref = configRef("APIServer");
  const { tlsAdherence, tlsSecurityProfile } = (await cluster.get<{ spec?: APIServerSpec }>(ref))?.spec ?? {};
  const { type, custom } = tlsSecurityProfile ?? {};
  if (!type || !tlsAdherence || tlsAdherence === "LegacyAdheringComponentsOnly") return TLS_PROFILES.Intermediate;
  if (type !== "Custom") return TLS_PROFILES[type];

  const origin = readFrom(ref, "tls");
  if (!custom) report(findings, "error", origin, "has a Custom profile without spec.tlsSecurityProfile.custom");
  // The profile is for the whole cluster, so it may name suites that only OpenSSL has.
  const { known, unknown } = ianaCipherSuites(custom?.ciphers ?? []);
  if (unknown.length > 0) report(findings, "warn", origin, `Go lacks these ciphers: ${unknown.join(", ")}`);
  // The version goes into the container's shell script, so only known values are accepted.
  const fallback = TLS_PROFILES.Intermediate.minVersion;
  const minVersion = TLS_VERSIONS.find((each) => each === (custom?.minTLSVersion || fallback));
  if (!minVersion) report(findings, "error", origin, `minTLSVersion must be one of ${TLS_VERSIONS.join(", ")}`);
  return { minVersion: minVersion ?? fallback, cipherSuites: known };
}
