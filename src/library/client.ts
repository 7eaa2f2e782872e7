import type { Findings } from "../imports/findings.ts";
import { parseKubeconfig, type ClusterAccess } from "../imports/kubeconfig/index.ts";
import { localAccess } from "../imports/kubeconfig/local-access.ts";
import { kubeconfigOf } from "../imports/kubeconfig/target.ts";
import { trustedAuthority } from "../kube/connection/credentials.ts";
import { attempt, normaliseCertificates, PkiError } from "../pki/index.ts";
import type { Client } from "./api.ts";

/** The access that a client stands for, checked like any kubeconfig. Faults are reported under `name`. */
export function accessOf(client: Client, name: string, findings: Findings): ClusterAccess | undefined {
  if (typeof client?.getCurrentCluster !== "function") {
    return void findings.error([name], "must be a KubeConfig of @kubernetes/client-node");
  }
  const cluster = client.getCurrentCluster();
  if (!cluster) return void findings.error([name], "has no current context, or that context has no cluster");
  const user = client.getCurrentUser() ?? {};
  // `loadFromCluster` names the pod's token file through a provider of the client's own.
  const provider = user.authProvider as { config?: { tokenFile?: string } } | undefined;
  const tokenFile = provider?.config?.tokenFile;

  // Where a client has both a file and data, it uses the file.
  const kubeconfig = kubeconfigOf({
    cluster: {
      server: cluster.server,
      ...(cluster.skipTLSVerify
        ? { "insecure-skip-tls-verify": true }
        : {
            "certificate-authority": cluster.caFile,
            "certificate-authority-data": cluster.caFile ? undefined : cluster.caData,
          }),
      "tls-server-name": cluster.tlsServerName,
      "proxy-url": cluster.proxyUrl,
    },
    user: {
      token: user.token,
      tokenFile,
      username: user.username,
      password: user.password,
      "client-certificate": user.certFile,
      "client-certificate-data": user.certFile ? undefined : user.certData,
      "client-key": user.keyFile,
      "client-key-data": user.keyFile ? undefined : user.keyData,
      as: user.impersonateUser,
      exec: user.exec,
      "auth-provider": tokenFile ? undefined : provider,
    },
  });
  const errors = findings.errors.length;
  const parsed = parseKubeconfig(kubeconfig, [name], findings);
  const access = parsed && localAccess(parsed, process.cwd(), [name], findings);
  return findings.errors.length === errors ? access : undefined;
}

/** The same access, verified against this CA as well as its own. */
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
