import { isUtf8 } from "node:buffer";
import type { Imports } from "../../../../../../schemas/gardener/types.ts";
import { formatPath, type FieldPath, type Findings } from "../../../../../imports/index.ts";
import { encodeData } from "../../../../../kube/index.ts";
import { canonicalHost } from "../../../../../pki/index.ts";
import type { Domain, GardenerInput } from "../../model.ts";
import { domainSecretName } from "../../names.ts";

type Block = Imports["defaultDomains"][number];

export function readDomains({ imports: { internalDomain, defaultDomains }, findings }: GardenerInput): Domain[] {
  const domains = [
    ...(internalDomain ? [readDomain(internalDomain, "internal-domain", ["internalDomain"], findings)] : []),
    ...defaultDomains.map((block, index) => readDomain(block, "default-domain", ["defaultDomains", index], findings)),
  ];
  const first = new Map<string, FieldPath>();
  for (const { secretName, path } of domains) {
    const rival = first.get(secretName);
    if (rival)
      findings.error([...path, "domain"], `gives the same Secret name, ${secretName}, as ${formatPath(rival)}`);
    else first.set(secretName, path);
  }
  return domains;
}

function readDomain(block: Block, role: Domain["role"], path: FieldPath, findings: Findings): Domain {
  const { credentials = {}, stringCredentials = {}, ...rest } = block;
  const keys = [...Object.keys(credentials), ...Object.keys(stringCredentials)];
  if (block.secretRef && keys.length > 0) {
    findings.error([...path, "secretRef"], "cannot be given together with inline credentials; remove one of them");
  } else if (!block.secretRef && !block.credentials && !block.stringCredentials) {
    findings.error(
      [...path, "credentials"],
      "is required, unless stringCredentials or secretRef is given. If the provider needs none, write stringCredentials: {}",
    );
  }
  for (const [field, values] of Object.entries({ credentials, stringCredentials })) {
    for (const key of Object.keys(values).filter((key) => !/^(?!\.$|\.\.)[-.\w]{1,253}$/.test(key))) {
      findings.error([...path, field, key], "is not a valid key for a Secret: use letters, digits, '-', '_' and '.'");
    }
  }

  const decoded = Object.entries(credentials).map(([key, value]) => {
    const at = [...path, "credentials", key];
    if (Object.hasOwn(stringCredentials, key)) findings.error(at, "is also in stringCredentials; remove one of them");
    const text = decodeText(value);
    if (text === undefined) {
      findings.error(at, "is not the base64 of a text; put plain text under stringCredentials, or use secretRef");
    }
    return [key, text] as const;
  });
  const data = encodeData({ ...Object.fromEntries(decoded), ...stringCredentials });
  const domain = canonicalHost(block.domain);
  return { ...rest, domain, path, role, secretName: domainSecretName(role, domain), data };
}

/** Many plain credentials are valid base64 by chance, but they decode to binary noise. */
function decodeText(value: string): string | undefined {
  const compact = value.replace(/[\r\n]/g, "").trim();
  if (compact.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(compact)) return undefined;
  const bytes = Buffer.from(compact, "base64");
  const text = bytes.toString();
  return isUtf8(bytes) && !/[^\P{Cc}\t\r\n]/u.test(text) ? text : undefined;
}
