import { isIP } from "node:net";
import type { Imports } from "../../../../schemas/cloud-controller-manager/types.ts";
import { ianaCipherSuites, imageReference, TLS_PROFILES } from "../../../imports/index.ts";
import type { Descriptor, Findings, Input, TlsSettings } from "../../../imports/index.ts";
import { BLOCK, CLOUD_CA_KEY, CLOUD_CONFIG_KEY, ENDPOINTS_KEY } from "../names.ts";
import { OpenshiftConfigNamespace, OpenshiftManagedConfigNamespace } from "../names.ts";
import { platforms } from "../objects/platforms.ts";
import { imageNames } from "../objects/workloads.ts";
import { checkCredentials, checkInfrastructure, platformFor } from "./infrastructure.ts";
import { imported, type CloudConfigSource, type Proxy } from "./origin.ts";

type Block = Imports["cloudControllerManager"];

/** An input that is undefined here is read from the cluster. */
export interface Settings extends Omit<
  Block,
  "cluster" | "cloudConfig" | "featureGates" | "proxy" | "tls" | "registryOverrides"
> {
  /** Where the objects go. */
  cluster: "runtime" | "second";
  stateNamespace: string;
  cloudConfig: CloudConfigSource | undefined;
  /** The names of the enabled feature gates. */
  featureGates: string[] | undefined;
  proxy: Proxy | undefined;
  tls: TlsSettings | undefined;
  releaseVersion: string;
  /** By resource name. If the imports do not name the platform, it holds the descriptor's images of all platforms. */
  images: Record<string, string>;
}

/** The version of the OpenShift release, if neither the imports nor the descriptor give one. */
export function getReleaseVersion(environment: NodeJS.ProcessEnv = process.env): string {
  return environment.RELEASE_VERSION || "unknown";
}

export function configure({ imports, descriptor, findings }: Input<Imports>): Settings {
  const { registryOverrides, cloudConfig, featureGates, proxy, ...block } = imports.cloudControllerManager;
  const credentials = Object.keys(block.credentials ?? {}).length > 0 ? block.credentials : undefined;
  const platform = platformFor(block.infrastructure);
  if (block.infrastructure) {
    checkInfrastructure(block.infrastructure, imported("infrastructure"), findings);
    checkCredentials(platform, credentials, findings);
  }
  checkPlacement(imports, findings);
  for (const [index, cidr] of (block.serviceNetwork ?? []).entries()) {
    if (!isCidr(cidr)) findings.error([BLOCK, "serviceNetwork", index], "must be a CIDR such as 172.30.0.0/16");
  }

  const present = [...new Set(platforms.flatMap(imageNames))].filter((name) => descriptor.hasImage(name));
  const wanted = platform ? imageNames(platform) : block.infrastructure ? [] : present;
  const images = wanted.flatMap((name) => {
    const image = descriptor.image(name);
    return image ? [[name, imageReference(image, registryOverrides)] as const] : [];
  });
  return {
    ...block,
    cluster: block.cluster === "hosted" ? "second" : "runtime",
    credentials,
    stateNamespace: block.stateNamespace ?? block.namespace,
    cloudConfig: cloudConfig && importedSource(cloudConfig),
    featureGates: featureGates && Object.keys(featureGates).filter((name) => featureGates[name]),
    proxy: proxy && { ...proxy, trustedCA: { text: proxy.trustedCA, origin: imported("proxy", "trustedCA") } },
    tls: block.tls && tlsSettings(block.tls, findings),
    releaseVersion: block.releaseVersion ?? componentVersion(descriptor, platform ? wanted : present, findings),
    images: Object.fromEntries(images),
  };
}

export function importedSource({ config, caBundle, endpoints }: NonNullable<Block["cloudConfig"]>): CloudConfigSource {
  const extra = { ...(caBundle && { [CLOUD_CA_KEY]: caBundle }), ...(endpoints && { [ENDPOINTS_KEY]: endpoints }) };
  return { origin: imported("cloudConfig", "config"), content: { data: { [CLOUD_CONFIG_KEY]: config, ...extra } } };
}

function checkPlacement({ hostedCluster, cloudControllerManager: block }: Imports, findings: Findings): void {
  if (block.cluster === "runtime" && hostedCluster) {
    findings.warn(["hostedCluster"], `is not used; set ${BLOCK}.cluster to hosted to deploy there`);
  }
  const shared = ["default", OpenshiftConfigNamespace, OpenshiftManagedConfigNamespace];
  if (shared.includes(block.namespace) || block.namespace.startsWith("kube-")) {
    findings.error(
      [BLOCK, "namespace"],
      "must be a namespace of its own, because it gets a NetworkPolicy that denies all traffic",
    );
  }
}

function isCidr(text: string): boolean {
  const [, address = "", bits] = /^(.+)\/(\d{1,3})$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

function tlsSettings(
  { profile, minVersion, cipherSuites }: NonNullable<Block["tls"]>,
  findings: Findings,
): TlsSettings {
  const path = [BLOCK, "tls"];
  if (profile && (minVersion || cipherSuites)) {
    findings.error([...path, "profile"], "cannot be given together with minVersion or cipherSuites");
  }
  const base = TLS_PROFILES[profile ?? "Intermediate"];
  const { known, unknown } = ianaCipherSuites(cipherSuites ?? base.cipherSuites);
  for (const name of unknown) {
    findings.error(
      [...path, "cipherSuites", cipherSuites?.indexOf(name) ?? 0],
      "is not a cipher suite that Go implements",
    );
  }
  return { minVersion: minVersion ?? base.minVersion, cipherSuites: known };
}

function componentVersion(descriptor: Descriptor, images: readonly string[], findings: Findings): string {
  const controllers = images.filter((name) => name.endsWith("-cloud-controller-manager"));
  const versions = [...new Set(controllers.flatMap((name) => descriptor.versionsHolding(name)))];
  if (versions.length > 1) {
    findings.error(
      [BLOCK, "releaseVersion"],
      `is required, because the component descriptor holds several versions: ${versions.join(", ")}`,
    );
  }
  return versions[0] || getReleaseVersion();
}
