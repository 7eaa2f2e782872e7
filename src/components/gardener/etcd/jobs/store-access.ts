// What a pod needs to reach a store.
import type { V1EnvVar } from "@kubernetes/client-node";
import { SECRET_FILES } from "../../../../backup-agent/index.ts";
import { literalEnv, secretEnv, tokenVolume, when, type Container, type Mount } from "../../../../manifests/index.ts";
import type { Store } from "../settings.ts";

const STORE_MOUNT = "/backups";
const TOKEN_MOUNT = "/identity";
const TOKEN_VARIABLES = ["AWS_WEB_IDENTITY_TOKEN_FILE", "AZURE_FEDERATED_TOKEN_FILE"];

export function claimMount(name: string, claimName: string, path: string): Mount {
  return { path, writable: true, volume: { name, persistentVolumeClaim: { claimName } } };
}

/** The store as the agent names it. It is empty for a task without a store. */
export function storePath({ remote, persistentVolumeClaim: claim }: Store): string {
  return remote ?? (claim === undefined ? "" : STORE_MOUNT);
}

const fileOf = (variable: string): string => `${variable}.file`;

/** What the pod's Secret must hold for this store. */
export function storeSecretValues(store: Store): Record<string, string | undefined> {
  const { credentials = {}, credentialFiles = {}, certificateAuthority } = store;
  return {
    // A value that comes from a file ends in a line break, which no store accepts in a key.
    ...Object.fromEntries(Object.entries(credentials).map(([name, value]) => [name, value.trim()])),
    ...Object.fromEntries(Object.entries(credentialFiles).map(([name, content]) => [fileOf(name), content])),
    [SECRET_FILES.storeCa]: certificateAuthority,
  };
}

function variablesOf(store: Store, secret: { name: string; folder: string }): V1EnvVar[] {
  const { credentials = {}, credentialFiles = {}, workloadIdentity } = store;
  const paths: [string, string][] = [
    ...when(workloadIdentity?.audience, ...TOKEN_VARIABLES).map((name): [string, string] => [
      name,
      `${TOKEN_MOUNT}/token`,
    ]),
    ...Object.keys(credentialFiles).map((name): [string, string] => [name, `${secret.folder}/${fileOf(name)}`]),
  ];
  const variables = [
    ...literalEnv(Object.fromEntries(paths.filter(([name]) => !(name in credentials)))),
    ...Object.keys(credentials).map((name) => secretEnv(name, secret.name, name)),
  ];
  return variables.sort((one, other) => (one.name < other.name ? -1 : 1));
}

/** `secret` holds `storeSecretValues`, and the container mounts it at `folder`. */
export function storeAccess(
  store: Store,
  secret: { name: string; folder: string },
  writable: boolean,
): Required<Pick<Container, "env" | "envFrom" | "mounts">> {
  const { persistentVolumeClaim: claim, secretRef, workloadIdentity } = store;
  const audience = workloadIdentity?.audience;
  const token = {
    path: TOKEN_MOUNT,
    volume: tokenVolume("identity", [{ audience, path: "token", expirationSeconds: 3600 }]),
  };
  return {
    env: variablesOf(store, secret),
    envFrom: secretRef ? [{ secretRef }] : [],
    mounts: [...(claim ? [{ ...claimMount("store", claim, STORE_MOUNT), writable }] : []), ...when(audience, token)],
  };
}
