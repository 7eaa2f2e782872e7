import { matchesResource } from "../../kube/encryption-configuration.ts";
import type { EncryptionConfiguration, Provider, ProviderKey } from "../../kube/encryption-configuration.ts";
import type { FieldPath, Findings } from "../findings.ts";
import { nearestName } from "../schema/nearest.ts";

const KEY_BYTES = { aescbc: [16, 24, 32], aesgcm: [16, 24, 32], secretbox: [32] };
const TYPE = { apiVersion: "apiserver.config.k8s.io/v1", kind: "EncryptionConfiguration" };

/**
 * Checks an EncryptionConfiguration by Kubernetes' rules, and returns its `resources`. Use the result only if no error
 * was reported. No message quotes a value.
 */
export function checkEncryption(
  value: unknown,
  path: FieldPath,
  findings: Findings,
): EncryptionConfiguration["resources"] {
  const top = mapping(value, ["apiVersion", "kind", "resources"], path, findings);
  if (!top) return [];
  // The API server still reads the type's name from before Kubernetes 1.13.
  const isFormerType = top.apiVersion === "v1" && top.kind === "EncryptionConfig";
  for (const [field, wanted] of isFormerType ? [] : Object.entries(TYPE)) {
    if ((top[field] ?? wanted) !== wanted) findings.error([...path, field], `must be ${wanted}`);
  }
  const earlier: string[] = [];
  return list(top.resources, [...path, "resources"], findings, (entry, at) => {
    const fields = mapping(entry, ["resources", "providers"], at, findings);
    if (!fields) return undefined;
    const resources = list(fields.resources, [...at, "resources"], findings, (name, place) => {
      const problem = typeof name === "string" ? resourceProblem(name, earlier) : "must be text";
      if (problem) findings.error(place, problem);
      earlier.push(String(name));
      return String(name);
    });
    if (resources.some((name) => resources.some((other) => other !== name && matchesResource(other, name)))) {
      findings.error(
        [...at, "resources"],
        "lists both a wildcard and a resource that the wildcard covers; use two entries",
      );
    }
    const providers = list(fields.providers, [...at, "providers"], findings, (one, place) =>
      provider(one, place, findings),
    );
    return { resources, providers };
  });
}

function resourceProblem(name: string, earlier: readonly string[]): string | undefined {
  if (!/^(\*\.\*|\*\.[-a-z0-9.]*|[a-z0-9][-a-z0-9.]*)$/.test(name)) {
    return "must be a resource in lower case with its group, such as shootstates.core.gardener.cloud, or *.<group> or *.*";
  }
  if (/\.(extensions|events\.k8s\.io)$/.test(name)) return "is in a group that Kubernetes cannot encrypt";
  if (earlier.includes(name)) return "is listed twice";
  if (earlier.some((other) => matchesResource(other, name))) return "is hidden by a wildcard before it; list it first";
  return undefined;
}

function provider(value: unknown, path: FieldPath, findings: Findings): Provider | undefined {
  const fields = mapping(value, [...Object.keys(KEY_BYTES), "identity", "kms"], path, findings);
  if (!fields) return undefined;
  const [type, another] = Object.keys(fields);
  if (type === undefined || another !== undefined) {
    findings.error(path, "must have exactly one of aescbc, aesgcm, secretbox and identity (written `identity: {}`)");
  } else if (type === "kms") {
    findings.error([...path, type], "is not supported: the API server's pod has no KMS plugin");
  } else if (type === "identity") {
    return mapping(fields.identity, [], [...path, type], findings) && { identity: {} };
  } else {
    const keys = mapping(fields[type], ["keys"], [...path, type], findings);
    const sizes = KEY_BYTES[type as keyof typeof KEY_BYTES];
    const read = (one: unknown, at: FieldPath) => key(one, sizes, at, findings);
    return keys && { [type]: { keys: list(keys.keys, [...path, type, "keys"], findings, read) } };
  }
  return undefined;
}

function key(value: unknown, sizes: number[], path: FieldPath, findings: Findings): ProviderKey | undefined {
  const fields = mapping(value, ["name", "secret"], path, findings);
  if (!fields) return undefined;
  // Every encrypted object in etcd holds its key's name. A name that YAML read as a number may have lost its spelling,
  // so it is refused.
  const [name = "", text = ""] = [fields.name, fields.secret].map((one) => (typeof one === "string" ? one : ""));
  if (name === "") findings.error([...path, "name"], "is required, as text; put a number in quotes");
  const secret = text.replace(/[\r\n]/g, "");
  const isBase64 = secret.length % 4 === 0 && /^[A-Za-z0-9+/]+={0,2}$/.test(secret);
  if (!isBase64 || !sizes.includes(Buffer.from(secret, "base64").length)) {
    findings.error([...path, "secret"], `must be the base64 of ${sizes.join(" or ")} bytes`);
  }
  return { name, secret };
}

/** Returns the known fields of a map that are not null, and reports the unknown fields. */
function mapping(
  value: unknown,
  known: string[],
  path: FieldPath,
  findings: Findings,
): Record<string, unknown> | undefined {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    findings.error(path, known.length > 0 ? `must be a map with ${known.join(", ")}` : "must be {}");
    return undefined;
  }
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  for (const [name] of fields.filter(([name]) => !known.includes(name))) {
    const nearest = nearestName(name, known);
    // An unknown field's name may be a misplaced secret, so it is printed only if it is close to a known name.
    if (nearest && name.length < 20) findings.error([...path, name], `is an unknown field; did you mean ${nearest}?`);
    else findings.error(path, `has an unknown field; the known fields are ${known.join(", ") || "none"}`);
  }
  return Object.fromEntries(fields.filter(([name]) => known.includes(name)));
}

function list<T>(
  value: unknown,
  path: FieldPath,
  findings: Findings,
  read: (item: unknown, path: FieldPath) => T | undefined,
): T[] {
  if (Array.isArray(value) && value.length > 0)
    return value.flatMap((item, index) => read(item, [...path, index]) ?? []);
  findings.error(path, "must be a list with at least one entry");
  return [];
}
