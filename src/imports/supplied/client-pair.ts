import { readFromSecret, readInline, readSecret } from "./index.ts";
import type { Field, ReferencingField, SecretReference, Supplied } from "./index.ts";

/** How the imports give the credentials for etcd. */
export interface ClientBlock {
  caBundle?: string;
  clientCert?: string;
  clientKey?: string;
  secretRef?: SecretReference;
}

/** The CA that verifies the server, and the client certificate and key to present to the server. */
export interface ClientMaterial {
  ca: Supplied | undefined;
  client: Supplied | undefined;
}

export function readInlineClient(block: ClientBlock, field: Field): ClientMaterial {
  const { caBundle, clientCert, clientKey, secretRef } = block;
  return {
    ca: readInline({ crt: caBundle, secretRef }, "ca", field, { crt: "caBundle", key: "" }),
    client: readInline({ crt: clientCert, key: clientKey, secretRef }, "tls", field, {
      crt: "clientCert",
      key: "clientKey",
    }),
  };
}

/** Reads `ca.crt`, `tls.crt` and `tls.key` of the block's `secretRef`. Undefined without one. */
export async function readReferencedClient(
  block: ClientBlock,
  field: ReferencingField,
): Promise<ClientMaterial | undefined> {
  if (!block.secretRef) return undefined;
  const secret = await readSecret(block.secretRef, field);
  const at = { findings: field.findings, path: [...field.path, "secretRef"] };
  return {
    ca: secret && readFromSecret(secret, "ca", at, { crt: "ca.crt", key: "" }),
    client: secret && readFromSecret(secret, "tls", at),
  };
}
