import type { Imports } from "../../../schemas/hosted-cluster-config-operator/types.ts";
import { checkValidity, imageReference, parseImage, parseYaml, readBundle, readInline } from "../../imports/index.ts";
import type { Descriptor, FieldPath, Findings, Input, RegistryOverrides, Supplied } from "../../imports/index.ts";
import { BLOCK, CLIENT_SECRET, NAME, PROBER } from "./names.ts";

export type Block = Imports[typeof BLOCK];

export interface Images {
  operator: string;
  availabilityProber: string;
}

export interface Settings {
  block: Block;
  namespace: string;
  images: Images;
  /** Without a trailing slash. */
  apiServerURL: string | undefined;
  rootCA: string | undefined;
  kubeletClientCA: string | undefined;
  infraKubeconfig: string | undefined;
  trustBundle: { pem: string } | { configMap: string } | undefined;
  inlineSigner: Supplied | undefined;
}

export const PATHS = {
  rootCA: [BLOCK, "pki", "rootCA"],
  kubeletClientCA: [BLOCK, "pki", "kubeletClientCA"],
  signer: [BLOCK, "pki", "clientSigner"],
  client: [BLOCK, "pki", "client"],
  infraKubeconfig: [BLOCK, "platform", "kubevirt", "infraKubeconfig"],
  trustBundle: [BLOCK, "additionalTrustBundle"],
} satisfies Record<string, FieldPath>;

export function configure({ imports, descriptor, findings }: Input<Imports>): Settings {
  const block = imports[BLOCK];
  const { pki, releaseImage } = block;
  if (releaseImage && !parseImage(releaseImage)) {
    findings.error([BLOCK, "releaseImage"], "must be an image reference, such as registry.example/release:4.22.0");
  }
  for (const part of ["clientSigner", "client"] as const) {
    const validity = pki[part]?.validity;
    if (validity) checkValidity(validity, { path: [BLOCK, "pki", part, "validity"], findings });
  }
  const { namespace } = block.hostedControlPlane;
  const reference = pki.clientSigner?.secretRef;
  if (reference?.name === CLIENT_SECRET && (reference.namespace ?? namespace) === namespace) {
    findings.error([...PATHS.signer, "secretRef"], `must not be ${CLIENT_SECRET}, which gets the client certificate`);
  }
  return {
    block,
    namespace,
    images: readImages(descriptor, block.registryOverrides),
    apiServerURL: readServer(block.apiServerURL, findings),
    rootCA: readBundle(pki.rootCA, { path: PATHS.rootCA, findings }),
    kubeletClientCA: readBundle(pki.kubeletClientCA, { path: PATHS.kubeletClientCA, findings }),
    infraKubeconfig: readKubeconfig(block.platform?.kubevirt?.infraKubeconfig, findings),
    trustBundle: readTrustBundle(block.additionalTrustBundle, findings),
    // The user may import the exported certificate without its key. Whether a key is needed depends on the cluster, so
    // it is checked later.
    inlineSigner: readInline(pki.clientSigner, "ca", { path: PATHS.signer, findings }),
  };
}

/** Both containers run the same binary, so the operator's image can serve the prober too. */
function readImages(descriptor: Descriptor, overrides: RegistryOverrides): Images {
  const operator = descriptor.image(NAME);
  const prober = descriptor.hasImage(PROBER) ? descriptor.image(PROBER) : operator;
  return {
    operator: operator ? imageReference(operator, overrides) : "",
    availabilityProber: prober ? imageReference(prober, overrides) : "",
  };
}

function readServer(text: string | undefined, findings: Findings): string | undefined {
  if (!text) return undefined;
  if (/^https:\/\/[^\s@?#/]+(\/[^\s?#]*)?$/i.test(text) && URL.canParse(text)) return text.replace(/\/+$/, "");
  findings.error([BLOCK, "apiServerURL"], "must be an https URL without credentials, query or fragment");
  return undefined;
}

function readKubeconfig(text: string | undefined, findings: Findings): string | undefined {
  if (!text?.trim()) return undefined;
  if (namesCluster(text)) return text;
  findings.error(PATHS.infraKubeconfig, "must be the text of a kubeconfig with a cluster, not a path or base64");
  return undefined;
}

function namesCluster(kubeconfig: string): boolean {
  try {
    const { clusters } = parseYaml(kubeconfig) as { clusters?: unknown };
    return Array.isArray(clusters) && clusters.length > 0;
  } catch {
    return false;
  }
}

function readTrustBundle(text: string | undefined, findings: Findings): Settings["trustBundle"] {
  if (text && /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/.test(text)) return { configMap: text };
  const pem = readBundle(text, { path: PATHS.trustBundle, findings });
  return pem === undefined ? undefined : { pem };
}
