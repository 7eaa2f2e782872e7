import type { Findings } from "../../imports/findings.ts";
import { checkAuthority, checkLeaf } from "./supplied-checks.ts";
import { readFromSecret, readInline, readSecret } from "./supplied.ts";
import type { Field, ReferencingField, SecretReference, Supplied } from "./supplied.ts";

/** How the imports give the credentials for etcd. */
export interface ClientBlock {
  caBundle?: string;
  clientCert?: string;
  clientKey?: string;
  secretRef?: SecretReference;
}

/** The CA to trust the server by, and the pair to present to it. */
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

export function checkClient({ ca, client }: ClientMaterial, at: { findings: Findings; now?: Date }): void {
  const trusted = ca && checkAuthority(ca, at) ? ca.crt : undefined;
  if (client) checkLeaf(client, { ...at, usage: "clientAuth", ca: trusted });
}
