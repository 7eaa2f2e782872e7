import { checkAuthority, checkLeaf, type CheckOptions } from "../operation/keys/supplied-checks.ts";
import { readReferenced, type Supplied } from "../imports/supplied/index.ts";
import { NAMESPACE } from "../components/gardener/index.ts";
import { Findings, formatFinding, InputError } from "../imports/findings.ts";
import type { FieldPath } from "../imports/findings.ts";
import { scopeOf } from "../kube/abort.ts";
import { Cluster } from "../kube/cluster.ts";
import { Connection } from "../kube/connection/index.ts";
import { DeadlineError } from "../operation/model/failure.ts";
import { DEFAULT_TIMEOUT_MS, DEFAULT_TUNING } from "../operation/session/session.ts";
import { attempt, normaliseCertificates, PkiError } from "../pki/index.ts";
import type { CertificateOptions, Client, SecretReference, TLSOptions } from "./api.ts";
import { accessOf } from "./client.ts";
import { operationError } from "./failure.ts";

/**
 * Reads and checks the CA in a Secret, and returns it as normalised PEM. `key` is absent if the Secret has no key.
 * `fieldPath` names the block that holds the reference, such as `gardenerAPIServer.componentConfiguration.ca`.
 */
export async function validateCAConfigurationFromSecretReferences(
  client: Client,
  secretRef: SecretReference,
  fieldPath: string | readonly (string | number)[],
  options: CertificateOptions = {},
): Promise<{ crt: string; key?: string }> {
  const { crt, key } = await readChecked({ client, secretRef, fieldPath, role: "ca" }, options, checkAuthority);
  return key === undefined ? { crt } : { crt, key };
}

/**
 * Reads and checks a certificate and its key in a Secret. `ca` is the PEM bundle that must have signed the certificate.
 * If `ca` is undefined, any signer is accepted.
 */
export async function validateTLSConfigurationFromSecretReferences(
  client: Client,
  secretRef: SecretReference,
  fieldPath: string | readonly (string | number)[],
  ca: string | { crt: string } | undefined,
  options: TLSOptions = {},
): Promise<{ crt: string; key: string }> {
  const { hosts: names, usage = "serverAuth" } = options;
  const { crt, key = "" } = await readChecked(
    { client, secretRef, fieldPath, role: "tls" },
    options,
    (leaf, { findings, now }) => {
      const bundle = ca === undefined ? ca : attempt(() => normaliseCertificates(typeof ca === "string" ? ca : ca.crt));
      if (bundle instanceof PkiError) findings.error(["ca"], bundle.message);
      else checkLeaf(leaf, { usage, names, ca: bundle, findings, now });
    },
  );
  return { crt, key };
}

interface Source {
  client: Client;
  secretRef: SecretReference;
  fieldPath: string | FieldPath;
  role: "ca" | "tls";
}

async function readChecked(
  { client, secretRef, fieldPath, role }: Source,
  { signal, timeoutMs = DEFAULT_TIMEOUT_MS, logger }: CertificateOptions,
  check: (supplied: Supplied, at: CheckOptions) => unknown,
): Promise<Supplied> {
  const findings = new Findings();
  const scope = scopeOf(signal);
  let connection: Connection | undefined;
  try {
    const path = parsePath(fieldPath);
    const access = accessOf(client, "client", findings);
    if (!secretRef?.name) findings.error([...path, "secretRef", "name"], "is required");
    if (!access || findings.errors.length > 0) throw new InputError(findings.errors);

    scope.abortAfter(timeoutMs, () => new DeadlineError(`The Secret could not be read within ${timeoutMs / 1000} s.`));
    connection = new Connection(access);
    const settings = { label: "cluster", signal: scope.signal, timeoutMs: DEFAULT_TUNING.requestTimeoutSeconds * 1000 };
    const cluster = new Cluster(connection, {
      ...settings,
      onWarning: (message) => logger?.warn(message),
      onPluginOutput: (message) => logger?.info(message),
    });
    const supplied = await readReferenced({ secretRef }, role, { path, findings, cluster, namespace: NAMESPACE });
    if (supplied) check(supplied, { findings, now: connection.clock.now() });
    if (!supplied || findings.errors.length > 0) throw new InputError(findings.errors);
    for (const warning of findings.warnings) logger?.warn(formatFinding(warning));
    return supplied;
  } catch (error) {
    throw operationError(error, signal);
  } finally {
    scope.end();
    connection?.close();
  }
}

function parsePath(path: string | FieldPath): FieldPath {
  if (typeof path !== "string") return path;
  return [...path.matchAll(/\[(\d+)\]|[^.[\]]+/g)].map(([name, index]) => (index === undefined ? name : Number(index)));
}
