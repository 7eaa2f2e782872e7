import type { FieldPath, Findings } from "../../../../imports/findings.ts";
import { DocumentError } from "../../../../imports/document/tree.ts";
import { parseYaml } from "../../../../imports/document/yaml.ts";
import { DEFAULT_ENCRYPTED_RESOURCES } from "../../names.ts";
import { checkEncryption } from "./encryption-rules.ts";
import { configurationPath, type GardenerInput } from "../model.ts";

export interface EncryptionKey {
  name: string;
  /** In base64. */
  secret: string;
}

/** Exactly one field is set. */
export interface EncryptionProvider {
  aescbc?: { keys: EncryptionKey[] };
  aesgcm?: { keys: EncryptionKey[] };
  secretbox?: { keys: EncryptionKey[] };
  identity?: Record<string, never>;
}

export interface EncryptionConfiguration {
  apiVersion: "apiserver.config.k8s.io/v1";
  kind: "EncryptionConfiguration";
  resources: { resources: string[]; providers: EncryptionProvider[] }[];
}

/** An EncryptionConfiguration from an object or from YAML text, or undefined after reporting what is wrong with it. */
export function parseEncryption(
  given: unknown,
  path: FieldPath,
  findings: Findings,
): EncryptionConfiguration | undefined {
  let value = given;
  try {
    if (typeof given === "string") value = parseYaml(given);
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    findings.error(path, error.message);
    return undefined;
  }
  const before = findings.errors.length;
  const resources = checkEncryption(value, path, findings);
  if (findings.errors.length > before) return undefined;
  return { apiVersion: "apiserver.config.k8s.io/v1", kind: "EncryptionConfiguration", resources };
}

/** Also reduces `encryptedResources` to those beyond the defaults, each once. */
export function readEncryption({ imports, findings }: GardenerInput): EncryptionConfiguration | undefined {
  const config = imports.gardenerAPIServer.componentConfiguration;
  const defaults: readonly string[] = DEFAULT_ENCRYPTED_RESOURCES;
  config.encryptedResources = [...new Set(config.encryptedResources)].filter((name) => !defaults.includes(name));
  if (config.encryption === undefined) return undefined;
  return parseEncryption(config.encryption, configurationPath("apiserver", "encryption"), findings);
}
