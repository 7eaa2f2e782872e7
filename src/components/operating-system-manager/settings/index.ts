import majorOf from "semver/functions/major.js";
import minorOf from "semver/functions/minor.js";
import type { Imports } from "../../../../schemas/operating-system-manager/types.ts";
import {
  checkPickedVersion,
  checkValidity,
  dnsAddressOf,
  imageReference,
  isVersion,
  NODE_LOCAL_DNS,
  readBundle,
  readGivenCrds,
  readInline,
} from "../../../imports/index.ts";
import type { Findings, Image, Input } from "../../../imports/index.ts";
import { CRDS } from "../crds.ts";
import { BLOCK, Name, Tag, WEBHOOK } from "../names.ts";
import { readCloud } from "./cloud.ts";
import type { Block, Settings } from "./model.ts";
import { checkResources } from "./resources.ts";

export function configure(input: Input<Imports>): Settings {
  const { imports, findings } = input;
  const block = imports.operatingSystemManager;
  const field = (name: keyof Block) => ({ path: [BLOCK, name], findings });

  if (!URL.canParse(`https://${block.apiServerHost}`)) {
    findings.error([BLOCK, "apiServerHost"], "is not a valid host and port");
  }
  checkValidity(block.certificateValidity, field("certificateValidity"));
  checkResources(block, findings);
  return {
    ...block,
    rotation: imports.certificateRotation,
    inlineCA: readInline(block.clusterCA, "signer", field("clusterCA")),
    inlineCredentials: readCloud(block.cloud, findings),
    caBundle: readBundle(block.caBundle, field("caBundle")),
    clusterDNS: readClusterDNS(block, findings),
    webhookURL: readWebhookURL(block, findings),
    ...readImages(input),
    crds: readGivenCrds(block.crds, CRDS, field("crds")),
  };
}

function readClusterDNS({ network }: Block, findings: Findings): string {
  const path = [BLOCK, "network", "serviceCIDRs"];
  const addresses = network.serviceCIDRs.map(dnsAddressOf);
  addresses.forEach((address, index) => {
    if (!address) findings.error([...path, index], "must be a CIDR of at least 16 addresses, such as 10.240.16.0/20");
  });
  if (network.nodeLocalDNSCache) return NODE_LOCAL_DNS;
  if (addresses.length === 0) {
    findings.error(path, "needs a range to derive the cluster DNS address from, unless nodeLocalDNSCache is true");
  }
  return addresses[0] ?? "";
}

function readWebhookURL({ webhook: { url }, namespace, clusterDomain }: Block, findings: Findings): string {
  // The trailing dot keeps the resolver from trying its search domains first.
  if (!url) return `https://${WEBHOOK}.${namespace}.svc.${clusterDomain}.`;
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^([\w.-]+|\[.*\])$/.test(parsed.hostname)) {
    findings.error([BLOCK, "webhook", "url"], "is not a valid URL");
  }
  return parsed?.href.replace(/\/+$/, "") ?? "";
}

function isSameMinor(one: string, other: string): boolean {
  return majorOf(one) === majorOf(other) && minorOf(one) === minorOf(other);
}

function readImages({ imports, descriptor, findings }: Input<Imports>): Pick<Settings, "images" | "version"> {
  const within = { version: imports.version };
  const main = descriptor.image(Name, within);
  const prober = descriptor.image("http-prober", descriptor.versionsHolding("http-prober").length > 1 ? within : {});
  checkPickedVersion({ descriptor, findings }, { imported: imports.version, resource: Name, tag: main?.tag });
  const version = imports.version ?? main?.tag;
  if (version !== undefined && isVersion(version) && !isSameMinor(version, Tag)) {
    findings.warn([], `${Name} ${version} gets the flags and permissions of ${Tag}, which may not suit it`);
  }
  const reference = (image: Image | undefined) =>
    image ? imageReference(image, imports.operatingSystemManager.registryOverrides) : "";
  return { version, images: { operatingSystemManager: reference(main), httpProber: reference(prober) } };
}
