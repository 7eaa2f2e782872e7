import type { V1Secret } from "@kubernetes/client-node";
import type { FieldPath, Findings } from "../findings.ts";
import { describeRef, secretRef, type Live, type ObjectRef } from "../../kube/objects.ts";
import type { ClusterReader } from "../../kube/reader.ts";
import { secretText } from "../../kube/secret-data.ts";
import { PkiError, attempt, normaliseCertificates, normaliseKey, normalisePair, type Pair } from "../../pki/index.ts";
import { layoutOf, managerOf, present, type SecretOrigin, type Role } from "./secret-origin.ts";

export interface SecretReference {
  name: string;
  namespace?: string;
}

/** The part of a `ca` or `tls` block that supplies material. */
export interface SuppliedBlock {
  crt?: string;
  key?: string;
  secretRef?: SecretReference;
}

/** A certificate that the user supplied, as clean PEM. A key, if there is one, fits the first certificate. */
export interface Supplied {
  crt: string;
  key?: string;
  /** "inline", or such as "Secret/garden/ca". */
  source: string;
  /** The field that findings name: the inline certificate, or the `secretRef`. */
  path: FieldPath;
  secret?: SecretOrigin;
}

export interface Field {
  /** The path of the `ca` or `tls` block. */
  path: FieldPath;
  findings: Findings;
}

export interface ReferencingField extends Field {
  cluster: ClusterReader;
  /** The namespace to use for a reference that names none. */
  namespace: string;
}

/**
 * Reads a block's inline certificate and key. Returns undefined if there are none, or after reporting a fault in them.
 */
export function readInline(
  block: SuppliedBlock | undefined,
  role: Role,
  { path, findings }: Field,
  fields = { crt: "crt", key: "key" },
): Supplied | undefined {
  const [crt, key] = [block?.crt, block?.key].map(present);
  if (crt === undefined && key === undefined) return undefined;
  const report = (part: keyof Pair, message: string) => findings.error([...path, fields[part]], message);
  if (block?.secretRef) {
    report(crt === undefined ? "key" : "crt", "cannot be given together with secretRef; remove one of them");
  } else if (crt === undefined) {
    report("crt", `is required, because ${fields.key} is given`);
  } else if (key === undefined && role !== "ca") {
    report("key", `is required, because ${role === "tls" ? `${fields.crt} is given` : "this CA has to sign"}`);
  } else {
    const material = readMaterial(crt, key, report);
    return material && { ...material, source: "inline", path: [...path, fields.crt] };
  }
  return undefined;
}

/**
 * Reads the certificate and key from a block's `secretRef`. Returns undefined if there is none, or after reporting a
 * fault.
 */
export async function readReferenced(
  block: SuppliedBlock | undefined,
  role: Role,
  field: ReferencingField,
): Promise<Supplied | undefined> {
  const secret = block?.secretRef && (await readSecret(block.secretRef, field));
  return secret && readFromSecret(secret, role, { ...field, path: [...field.path, "secretRef"] });
}

/** Reads the Secret that a block's `secretRef` names. Reports an error if the Secret does not exist. */
export async function readSecret(
  { name, namespace }: SecretReference,
  { cluster, findings, path, namespace: fallback }: ReferencingField,
): Promise<Live<V1Secret> | undefined> {
  return readNamedSecret(cluster, secretRef(namespace ?? fallback, name), [...path, "secretRef"], findings);
}

/** Reads the Secret that any field names. Reports an error at that field if the Secret does not exist. */
export async function readNamedSecret(
  cluster: ClusterReader,
  ref: ObjectRef,
  field: FieldPath,
  findings: Findings,
): Promise<Live<V1Secret> | undefined> {
  const secret = await cluster.get<V1Secret>(ref);
  if (cluster.isEmpty)
    findings.warn(
      field,
      `${describeRef(ref)} is not read offline, so its values are missing from the rendered objects`,
    );
  else if (!secret) findings.error(field, `${describeRef(ref)} does not exist in the ${cluster.label}`);
  return secret;
}

/** Takes the certificate and key from a Secret that has been read already. Faults are reported at `path` itself. */
export function readFromSecret(
  secret: Live<V1Secret>,
  role: Role,
  { path, findings }: Field,
  keys = layoutOf(secret, role),
): Supplied | undefined {
  const ref = secretRef(secret.metadata.namespace ?? "", secret.metadata.name);
  const source = describeRef(ref);
  const report = (part: keyof Pair, message: string) =>
    findings.error(path, `${source}, key ${keys[part]}: ${message}`);
  const [crt, key] = [keys.crt, keys.key].map((name) => present(secretText(secret, name)));

  const missing = `is missing or empty; the Secret has ${Object.keys(secret.data ?? {}).join(", ") || "no keys"}`;
  const lacksKey = key === undefined && role !== "ca";
  if (crt === undefined) report("crt", missing);
  if (lacksKey) report("key", missing);
  const material = crt === undefined || lacksKey ? undefined : readMaterial(crt, key, report);
  const { resourceVersion } = secret.metadata;
  return (
    material && { ...material, source, path, secret: { ref, resourceVersion, keys, managedBy: managerOf(secret) } }
  );
}

/** The pair, if the key was supplied too. */
export function pairOf(material: Partial<Pair> | undefined): Pair | undefined {
  return material?.crt && material.key ? { crt: material.crt, key: material.key } : undefined;
}

function readMaterial(
  crt: string,
  key: string | undefined,
  report: (part: keyof Pair, message: string) => void,
): { crt: string; key?: string } | undefined {
  const read = <T>(part: keyof Pair, work: () => T): T | undefined => {
    const result = attempt(work);
    if (!(result instanceof PkiError)) return result;
    report(part, result.message);
    return undefined;
  };
  const certificates = read("crt", () => normaliseCertificates(crt));
  if (key === undefined) return certificates === undefined ? undefined : { crt: certificates };
  if (certificates !== undefined) return read("key", () => normalisePair({ crt, key }));
  read("key", () => normaliseKey(key));
  return undefined;
}
