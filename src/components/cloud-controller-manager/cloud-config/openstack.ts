import { DocumentError, formatIni, isPlainSection, mergeSections, parseIni, sameName } from "../../../imports/index.ts";
import type { IniSection } from "../../../imports/index.ts";

/**
 * The settings by which the in-tree provider found its credentials. They are dropped, so any other value is refused: it
 * would be lost without notice.
 */
const legacyCredentials = {
  "secret-name": "openstack-credentials",
  "secret-namespace": "kube-system",
  "kubeconfig-path": "",
};

const mountedCredentials = {
  "use-clouds": "true",
  "clouds-file": "/etc/openstack/secret/clouds.yaml",
  cloud: "openstack",
};

const loadBalancerDefaults = { "max-shared-lb": "1", "manage-security-groups": "true" };

/** Points the provider at the mounted `clouds.yaml`, and drops what only the in-tree provider understood. */
export function transformOpenStack(text: string): string {
  const sections = mergeSections(parseIni(text)).filter((section) => !isPlainSection(section, "BlockStorage"));
  const given = sections.find((section) => isPlainSection(section, "Global"));
  if (given) checkLegacyCredentials(given);

  const absent = ["Global", "LoadBalancer"].filter((name) => !sections.some((each) => isPlainSection(each, name)));
  return formatIni([...sections, ...absent.map((name) => ({ name, entries: [] }))].map(adjusted));
}

function adjusted(section: IniSection): IniSection {
  if (isPlainSection(section, "LoadBalancer")) return withDefaults(section, loadBalancerDefaults, ["use-octavia"]);
  if (!isPlainSection(section, "Global")) return section;
  return withDefaults(section, mountedCredentials, Object.keys({ ...legacyCredentials, ...mountedCredentials }));
}

function checkLegacyCredentials(global: IniSection): void {
  for (const [key, expected] of Object.entries(legacyCredentials)) {
    const entry = global.entries.findLast((candidate) => sameName(candidate.key, key));
    if ((entry?.value ?? "") === expected) continue;
    const rule = expected === "" ? `must not set ${key}` : `must set ${key} = ${expected}`;
    throw new DocumentError(`[Global] ${rule}; the provider reads the mounted clouds.yaml`, (entry ?? global).line);
  }
}

function withDefaults(section: IniSection, defaults: Record<string, string>, dropped: readonly string[]): IniSection {
  const kept = section.entries.filter((entry) => !dropped.some((key) => sameName(key, entry.key)));
  const lacking = Object.entries(defaults).filter(([key]) => !kept.some((entry) => sameName(entry.key, key)));
  return { ...section, entries: [...kept, ...lacking.map(([key, value]) => ({ key, value }))] };
}
