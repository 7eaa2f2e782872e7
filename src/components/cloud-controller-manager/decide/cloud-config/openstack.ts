import { formatIni, parseIni, type IniSection } from "./ini-syntax.ts";
import { isPlainSection, mergeSections, sameName } from "./ini-values.ts";
import { CloudConfigError } from "./transformation.ts";

/** How the in-tree provider found its credentials. Other values would be lost without notice, so they are refused. */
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

  const global = ensureSection(sections, "Global");
  dropKeys(global, Object.keys({ ...legacyCredentials, ...mountedCredentials }));
  addDefaults(global, mountedCredentials);

  const loadBalancer = ensureSection(sections, "LoadBalancer");
  dropKeys(loadBalancer, ["use-octavia"]);
  addDefaults(loadBalancer, loadBalancerDefaults);
  return formatIni(sections);
}

function checkLegacyCredentials(global: IniSection): void {
  for (const [key, expected] of Object.entries(legacyCredentials)) {
    const entry = global.entries.findLast((candidate) => sameName(candidate.key, key));
    if ((entry?.value ?? "") === expected) continue;
    const rule = expected === "" ? `must not set ${key}` : `must set ${key} = ${expected}`;
    throw new CloudConfigError(`[Global] ${rule}; the provider reads the mounted clouds.yaml`, (entry ?? global).line);
  }
}

function ensureSection(sections: IniSection[], name: string): IniSection {
  const found = sections.find((section) => isPlainSection(section, name));
  if (found) return found;
  const added = { name, entries: [] };
  sections.push(added);
  return added;
}

function dropKeys(section: IniSection, keys: readonly string[]): void {
  section.entries = section.entries.filter((entry) => !keys.some((key) => sameName(key, entry.key)));
}

function addDefaults({ entries }: IniSection, defaults: Record<string, string>): void {
  for (const [key, value] of Object.entries(defaults)) {
    if (!entries.some((entry) => sameName(entry.key, key))) entries.push({ key, value });
  }
}
