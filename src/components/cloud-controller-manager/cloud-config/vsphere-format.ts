import {
  DocumentError,
  isNull,
  isPlainSection,
  mergeSections,
  parseFlag,
  parseIni,
  parseNumber,
  parseTree,
  readValues,
  sameName,
  toYaml,
} from "../../../imports/index.ts";
import type { Field, Tree, Value, Values, ValueType, Warn } from "../../../imports/index.ts";

export interface VSphereConfig {
  global: Values;
  vcenter: Map<string, Values>;
  labels: Values;
  nodes: Values;
}

type Keys = Record<string, ValueType>;

// Spelled as in INI. YAML spells them in camel case.
const connectionKeys: Keys = {
  user: "text",
  password: "text",
  server: "text",
  port: "number",
  "insecure-flag": "flag",
  datacenters: "commas",
  "soap-roundtrip-count": "number",
  "ca-file": "text",
  thumbprint: "text",
  "secret-name": "text",
  "secret-namespace": "text",
};
const globalKeys: Keys = { ...connectionKeys, "secrets-directory": "text" };
const globalYamlKeys: Keys = { ...globalKeys, "api-disable": "flag", "api-binding": "text", "ip-family": "commas" };
const vcenterKeys: Keys = { ...connectionKeys, "ip-family": "commas" };
const labelKeys: Keys = { zone: "text", region: "text" };
const nodeKeys: Keys = {
  "internal-network-subnet-cidr": "text",
  "external-network-subnet-cidr": "text",
  "internal-vm-network-name": "text",
  "external-vm-network-name": "text",
  "exclude-internal-network-subnet-cidr": "text",
  "exclude-external-network-subnet-cidr": "text",
};

/** Only the in-tree provider read these sections. Every installer wrote them, so they are dropped without a warning. */
const inTreeSections = ["Workspace", "Disk", "Network"];

/** Reads the config as YAML, or in the older INI format if the text starts like INI. */
export function readVSphereConfig(text: string, warn: Warn): VSphereConfig {
  const start = text.split(/[\r\n]/).find((line) => !/^\s*(#|$)/.test(line));
  if (start === undefined) throw new DocumentError("is empty; vSphere needs a config in YAML or INI");
  return /^\s*([[;]|[\w-]+\s*=)/.test(start) ? readIni(text, warn) : readYaml(text, warn);
}

function readIni(text: string, warn: Warn): VSphereConfig {
  const config: VSphereConfig = { global: {}, vcenter: new Map(), labels: {}, nodes: {} };
  const sections = mergeSections(parseIni(text));
  if (sections.length === 0) throw new DocumentError("is empty; vSphere needs a config in YAML or INI");
  for (const section of sections) {
    const read = (keys: Keys): Values =>
      Object.fromEntries(Object.entries(readValues(section, keys, warn)).map(([key, value]) => [camel(key), value]));
    if (isPlainSection(section, "Global")) config.global = read(globalKeys);
    else if (isPlainSection(section, "Labels")) config.labels = read(labelKeys);
    else if (isPlainSection(section, "Nodes")) config.nodes = read(nodeKeys);
    else if (sameName(section.name, "VirtualCenter")) {
      const name = section.subsection ?? "";
      const values = read(vcenterKeys);
      config.vcenter.set(name, { ...values, server: values.server || name });
    } else if (!inTreeSections.some((name) => sameName(name, section.name))) {
      warn("this section is not supported and is dropped", section.line);
    }
  }
  return config;
}

function readYaml(text: string, warn: Warn): VSphereConfig {
  const config: VSphereConfig = { global: {}, vcenter: new Map(), labels: {}, nodes: {} };
  const document = parseTree(text);
  const fields = [...fieldsOf(document, "the config")];
  if (fields.length > 0 && !fields.some(([key]) => key.toLowerCase() in config)) {
    throw new DocumentError(`has none of the sections ${Object.keys(config).join(", ")}`, document.line);
  }
  for (const [key, { value, line }] of fields) {
    if (sameName(key, "global")) config.global = readMapping(value, "global", globalYamlKeys, warn);
    else if (sameName(key, "labels")) config.labels = readMapping(value, "labels", labelKeys, warn);
    else if (sameName(key, "nodes")) config.nodes = readMapping(value, "nodes", nodeKeys, warn);
    else if (sameName(key, "vcenter")) {
      for (const [name, center] of fieldsOf(value, "vcenter")) {
        config.vcenter.set(name, readMapping(center.value, "a vCenter", vcenterKeys, warn));
      }
    } else warn("this section is not supported and is dropped", line);
  }
  return config;
}

function fieldsOf(tree: Tree, what: string): Map<string, Field> {
  if (isNull(tree)) return new Map();
  if (tree.kind !== "mapping") throw new DocumentError(`${what} must be a YAML map`, tree.line);
  return tree.fields;
}

function readMapping(tree: Tree, what: string, keys: Keys, warn: Warn): Values {
  const values: Values = {};
  for (const [given, { value, line }] of fieldsOf(tree, what)) {
    const [key, type] = Object.entries(keys).find(([known]) => sameName(camel(known), given)) ?? [];
    if (key === undefined || type === undefined) warn("this key is not supported here and is dropped", line);
    else if (!isNull(value)) values[camel(key)] = readNode(camel(key), value, type);
  }
  return values;
}

function readNode(key: string, tree: Tree, type: ValueType): Value {
  if (type === "commas") {
    if (tree.kind !== "list") throw new DocumentError(`${key} must be a list`, tree.line);
    return tree.items.filter((item) => !isNull(item)).map((item) => String(readNode(key, item, "text")));
  }
  if (tree.kind !== "scalar") throw new DocumentError(`${key} must be a single value`, tree.line);
  if (type === "flag") return parseFlag(key, String(tree.value), tree.line);
  // Text keeps its spelling, so that a password such as 0123 or `no` does not become a number or a boolean.
  return type === "number" ? parseNumber(key, String(tree.value), tree.line) : tree.text;
}

function camel(key: string): string {
  return key.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}

/** YAML with sorted keys and without empty values. */
export function formatVSphereConfig({ global, vcenter, labels, nodes }: VSphereConfig): string {
  const centers = sorted([...vcenter].map(([name, values]) => [name, withoutEmpty(values)]));
  const optional = { labels: withoutEmpty(labels), nodes: withoutEmpty(nodes), vcenter: centers };
  const filled = Object.entries(optional).filter(([, values]) => Object.keys(values).length > 0);
  return toYaml({ global: withoutEmpty(global), ...Object.fromEntries(filled) });
}

function withoutEmpty(values: Values): Values {
  return sorted(Object.entries(values).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)));
}

function sorted<T>(entries: [string, T][]): Record<string, T> {
  return Object.fromEntries(entries.sort(([one], [other]) => (one < other ? -1 : 1)));
}
