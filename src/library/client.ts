import { exportCluster, exportUser } from "@kubernetes/client-node/dist/config_types.js";
import type { Findings } from "../imports/findings.ts";
import { parseKubeconfig, type ClusterAccess } from "../imports/kubeconfig/index.ts";
import { localAccess } from "../imports/kubeconfig/local-access.ts";
import { kubeconfigOf } from "../imports/kubeconfig/target.ts";
import { trustedAuthority } from "../kube/connection/credentials/index.ts";
import { attempt, normaliseCertificates, PkiError } from "../pki/index.ts";
import type { Client } from "./api.ts";

/**
 * Converts a client to a cluster's address and credentials, checked like any kubeconfig. Errors are reported under
 * `name`.
 */
export function accessOf(client: Client, name: string, findings: Findings): ClusterAccess | undefined {
  if (typeof client?.getCurrentCluster !== "function") {
    return void findings.error([name], "must be a KubeConfig of @kubernetes/client-node");
  }
  const cluster = client.getCurrentCluster();
  if (!cluster) return void findings.error([name], "has no current context, or that context has no cluster");
  const user = client.getCurrentUser() ?? {};
  // `loadFromCluster` refers to the pod's token file through an auth provider that only the client library has.
  const provider = user.authProvider as { config?: { tokenFile?: string } } | undefined;
  const tokenFile = provider?.config?.tokenFile;

  // Follow the client's rules: a file wins over inline data, and `skipTLSVerify` wins over a CA.
  const { caFile, caData, skipTLSVerify = false } = cluster;
  const trust = { caFile: skipTLSVerify ? undefined : caFile, caData: skipTLSVerify || caFile ? undefined : caData };
  const credentials = {
    certData: user.certFile ? undefined : user.certData,
    keyData: user.keyFile ? undefined : user.keyData,
    authProvider: tokenFile ? undefined : provider,
  };
  const kubeconfig = kubeconfigOf({
    cluster: exportCluster({ name, ...cluster, ...trust, skipTLSVerify }).cluster,
    user: { ...exportUser({ name, ...user, ...credentials }).user, tokenFile },
  });
  const errors = findings.errors.length;
  const parsed = parseKubeconfig(kubeconfig, [name], findings);
  const access = parsed && localAccess(parsed, process.cwd(), [name], findings);
  return findings.errors.length === errors ? access : undefined;
}

/** Returns the same access, but trusting `ca` in addition to its own CA. */
export function trusting(
  access: ClusterAccess,
  ca: string | Uint8Array,
  name: string,
  findings: Findings,
): ClusterAccess {
  const given = attempt(() => normaliseCertificates(Buffer.from(ca).toString()));
  if (given instanceof PkiError) {
    findings.error([name], given.message);
    return access;
  }
  const own = trustedAuthority(access)?.trim();
  const bundle = own && !given.includes(own) ? `${given}${own}\n` : given;
  const { "certificate-authority": file, "insecure-skip-tls-verify": insecure, ...rest } = access.cluster;
  return { ...access, cluster: { ...rest, "certificate-authority-data": Buffer.from(bundle).toString("base64") } };
}
