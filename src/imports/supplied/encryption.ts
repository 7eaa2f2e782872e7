import type { EncryptionConfiguration } from "../../kube/encryption-configuration.ts";
import type { FieldPath, Findings } from "../findings.ts";
import { DocumentError } from "../document/tree.ts";
import { parseYaml } from "../document/yaml.ts";
import { checkEncryption } from "./encryption-rules.ts";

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
