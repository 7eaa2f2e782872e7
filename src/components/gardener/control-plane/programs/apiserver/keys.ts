import { mount, secret, when, type Secret } from "../../../../../manifests/index.ts";
import { inRuntime, type Desired } from "../../../../../operation/index.ts";
import type { Material } from "../../material.ts";
import { metadataOf } from "../../metadata.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import { API_SERVER_CERT, ENCRYPTION_CONFIG, WORKLOAD_IDENTITY_KEY } from "../../names.ts";
import { folderOf, type Feature } from "../mounts.ts";

type Keys = Pick<Material, "encryptionConfiguration" | "workloadIdentity">;

function holding({ name, key }: { name: string; key: string }, text: string | undefined): Secret {
  return secret(metadataOf("apiserver", name), { [key]: text });
}

/** The Secrets that outlive an installation, because etcd's data and issued tokens depend on them. */
export function keptSecrets({ encryptionConfiguration, workloadIdentity: { key } }: Keys): Desired[] {
  return [
    holding(ENCRYPTION_CONFIG, encryptionConfiguration),
    ...when(key !== undefined, holding(WORKLOAD_IDENTITY_KEY, key)),
  ].map((object) => inRuntime(object, { ownership: "kept", replaceable: false }));
}

export function encryptionFeature({ encryptionConfiguration }: Keys): Feature {
  const folder = folderOf("apiserver", "encryption");
  return {
    flags: { "encryption-provider-config": `${folder}/${ENCRYPTION_CONFIG.key}` },
    mounts: [mount(holding(ENCRYPTION_CONFIG, encryptionConfiguration), folder)],
  };
}

export function workloadIdentityFeature(
  { imports }: ControlPlaneSettings,
  { workloadIdentity: { key, issuer } }: Keys,
): Feature {
  if (key === undefined || issuer === undefined) return { flags: {}, mounts: [] };
  const { minExpiration, maxExpiration } = imports.gardenerAPIServer.componentConfiguration.workloadIdentity;
  const folder = folderOf("apiserver", "workload-identity/signing");
  return {
    flags: {
      "workload-identity-token-issuer": issuer,
      "workload-identity-token-min-expiration": minExpiration,
      "workload-identity-token-max-expiration": maxExpiration,
      "workload-identity-signing-key-file": `${folder}/${WORKLOAD_IDENTITY_KEY.key}`,
    },
    mounts: [mount(holding(WORKLOAD_IDENTITY_KEY, key), folder)],
  };
}

/** The serving certificate, and the credentials for etcd. */
export function certificateFeature({ apiServer, etcd }: Pick<Material, "apiServer" | "etcd">): Feature {
  const folder = folderOf("apiserver", "srv");
  const files = [
    { flag: "tls-cert-file", key: API_SERVER_CERT.crt, text: apiServer.crt },
    { flag: "tls-private-key-file", key: API_SERVER_CERT.key, text: apiServer.key },
    { flag: "etcd-cafile", key: API_SERVER_CERT.etcdCA, text: etcd.ca },
    { flag: "etcd-certfile", key: API_SERVER_CERT.etcdCrt, text: etcd.crt },
    { flag: "etcd-keyfile", key: API_SERVER_CERT.etcdKey, text: etcd.key },
  ].filter(({ text }) => text);
  const values = Object.fromEntries(files.map(({ key, text }) => [key, text]));
  return {
    flags: Object.fromEntries(files.map(({ flag, key }) => [flag, `${folder}/${key}`])),
    mounts: [mount(secret(metadataOf("apiserver", API_SERVER_CERT.name), values), folder)],
  };
}
