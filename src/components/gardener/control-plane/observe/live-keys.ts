import { adoptedAuthority, adoptedPair } from "../../../../credentials/index.ts";
import { flagOf, registeredTrust, sourceOfFile, type ClusterReader, type SecretKey } from "../../../../kube/index.ts";
import type { Pair } from "../../../../pki/index.ts";
import { readSecretKey } from "../../common/secrets.ts";
import {
  ADMISSION_CONTROLLER_CERT,
  API_SERVER_CERT,
  ENCRYPTION_CONFIG,
  webhooksRef,
  WORKLOAD_IDENTITY_KEY,
} from "../names.ts";
import { ADMISSION_CERT_FOLDER } from "../programs/admission-controller/index.ts";
import type { Chain, EtcdConnection, Server } from "../state.ts";
import type { Installation } from "./installation.ts";

/** Keys from another source than the state: the live objects, or the last exports. */
export interface FormerKeys {
  chains: Partial<Record<Server, Partial<Chain>>>;
  encryption?: string;
  workloadIdentityKey?: string;
  issuer?: string;
  etcd?: Omit<EtcdConnection, "url">;
}

export const EXECUTOR_CA_KEYS: Record<Server, SecretKey> = {
  apiserver: { name: "landscaper-controlplane-apiserver-ca-key", key: "ca.key" },
  "admission-controller": { name: "landscaper-controlplane-admission-controller-ca-key", key: "ca.key" },
};
export const MANAGER_CERT = "gardener-controller-manager-cert";
export const EXECUTOR_WEBHOOKS = "validate-namespace-deletion";
export const SIGNING_KEY_FLAG = "workload-identity-signing-key-file";

export async function admissionTrust(garden: ClusterReader): Promise<string | undefined> {
  const refs = [webhooksRef("Validating"), webhooksRef("Validating", EXECUTOR_WEBHOOKS), webhooksRef("Mutating")];
  const found = await Promise.all(refs.map((ref) => garden.get(ref)));
  return found.map(registeredTrust).find(Boolean);
}

/** Follows the Deployments' flags and volumes, since the chart could mount the user's own Secrets. */
export async function observeLiveKeys(
  runtime: ClusterReader,
  garden: ClusterReader,
  { deployments, coreApi }: Installation,
): Promise<FormerKeys> {
  const { apiserver, "admission-controller": admission } = deployments;
  const read = (source: SecretKey | undefined): Promise<string | undefined> => readSecretKey(runtime, source);
  const flagged = (flag: string, name: string, key: string): Promise<string | undefined> =>
    read(apiserver ? sourceOfFile(apiserver, flagOf(apiserver, flag)) : { name, key });
  // While a flag names a file, a Secret that only has the usual name may be out of date.
  const keyFile = (flag: string, usual: SecretKey): Promise<string | undefined> => {
    const path = flagOf(apiserver, flag);
    return read(path === undefined ? usual : sourceOfFile(apiserver, path));
  };
  const admissionFile = (key: string): Promise<string | undefined> =>
    read(sourceOfFile(admission, `${ADMISSION_CERT_FOLDER}/${key}`) ?? { name: ADMISSION_CONTROLLER_CERT.name, key });
  const pair = async (
    crt: Promise<string | undefined> | string | undefined,
    key: Promise<string | undefined>,
  ): Promise<Partial<Pair>> => {
    const both = await Promise.all([crt, key]);
    return { crt: both[0], key: both[1] };
  };
  const cert = API_SERVER_CERT;
  const managerFile = (ending: string): Promise<string | undefined> =>
    read({ name: MANAGER_CERT, key: `gardener-controller-manager.${ending}` });

  const [apiCA, apiTls, manager, admissionCA, admissionTls, etcdClient, etcdCA, encryption, signingKey] =
    await Promise.all([
      pair(registeredTrust(coreApi), read(EXECUTOR_CA_KEYS.apiserver)),
      pair(flagged("tls-cert-file", cert.name, cert.crt), flagged("tls-private-key-file", cert.name, cert.key)),
      pair(managerFile("crt"), managerFile("key")),
      pair(admissionTrust(garden), read(EXECUTOR_CA_KEYS["admission-controller"])),
      pair(admissionFile(ADMISSION_CONTROLLER_CERT.crt), admissionFile(ADMISSION_CONTROLLER_CERT.key)),
      pair(flagged("etcd-certfile", cert.name, cert.etcdCrt), flagged("etcd-keyfile", cert.name, cert.etcdKey)),
      flagged("etcd-cafile", cert.name, cert.etcdCA),
      keyFile("encryption-provider-config", ENCRYPTION_CONFIG),
      keyFile(SIGNING_KEY_FLAG, WORKLOAD_IDENTITY_KEY),
    ]);
  return {
    chains: {
      apiserver: { ca: adoptedAuthority(apiCA), tls: adoptedPair(apiTls), manager: adoptedPair(manager) },
      "admission-controller": { ca: adoptedAuthority(admissionCA), tls: adoptedPair(admissionTls) },
    },
    encryption,
    workloadIdentityKey: signingKey,
    issuer: flagOf(apiserver, SIGNING_KEY_FLAG) && flagOf(apiserver, "workload-identity-token-issuer"),
    etcd: { ca: etcdCA, ...(etcdClient.crt && etcdClient.key && etcdClient) },
  };
}
