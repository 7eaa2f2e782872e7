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
import { amountOf } from "../../../kube/index.ts";
import { readCloud } from "./cloud.ts";
import { controllerResources } from "../objects/controller.ts";
import { CRDS } from "../objects/crds.ts";
import { BLOCK, Name, Tag, WEBHOOK } from "../names.ts";
import type { Block, Settings } from "./model.ts";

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

function readImages({ imports, descriptor, findings }: Input<Imports>): Pick<Settings, "images" | "version"> {
  const within = { version: imports.version };
  const main = descriptor.image(Name, within);
  const prober = descriptor.image("http-prober", descriptor.versionsHolding("http-prober").length > 1 ? within : {});
  checkPickedVersion({ descriptor, findings }, { imported: imports.version, resource: Name, tag: main?.tag });
  const version = imports.version ?? main?.tag;
  const minorOf = (text: string) => text.replace(/^v/, "").split(".", 2).join(".");
  if (version !== undefined && isVersion(version) && minorOf(version) !== minorOf(Tag)) {
    findings.warn([], `${Name} ${version} gets the flags and permissions of ${Tag}, which may not suit it`);
  }
  const reference = (image: Image | undefined) =>
    image ? imageReference(image, imports.operatingSystemManager.registryOverrides) : "";
  return { version, images: { operatingSystemManager: reference(main), httpProber: reference(prober) } };
}

/** Half an override meets the other half of the defaults, and the API server would refuse only mid-run. */
function checkResources({ controller }: Block, findings: Findings): void {
  const { requests, limits } = controllerResources(controller);
  for (const [name, request] of Object.entries(requests)) {
    if (!(amountOf(request) > amountOf(limits[name]))) continue;
    const message = `the request for ${name}, ${request}, is above its limit, ${limits[name]}; set both requests and limits`;
    findings.error([BLOCK, "controller", "resources"], message);
  }
}
