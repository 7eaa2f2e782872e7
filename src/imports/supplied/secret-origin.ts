import type { V1Secret } from "@kubernetes/client-node";
import { externalManagerOf } from "../../kube/marks.ts";
import type { Live, ObjectRef } from "../../kube/objects.ts";
import { secretText } from "../../kube/secret-data.ts";
import { attempt, parseCertificate } from "../../pki/index.ts";

/** What a certificate is for. A `ca` may come without its key. A `signer` is a CA that needs its key. */
export type Role = "ca" | "signer" | "tls";

export interface SecretOrigin {
  ref: ObjectRef;
  resourceVersion: string;
  /** The Secret's keys that were read, and that a renewal writes back to. */
  keys: { crt: string; key: string };
  /** Such as "cert-manager". Someone else renews this Secret, so it is never written to. */
  managedBy: string | undefined;
}

/**
 * The Secret's keys that hold the certificate and its private key. cert-manager keeps a CA in `tls.crt` and `tls.key`,
 * and that CA's own issuer in `ca.crt`.
 */
export function layoutOf(secret: Live<V1Secret>, role: Role): SecretOrigin["keys"] {
  const tls = { crt: "tls.crt", key: "tls.key" };
  if (role === "tls") return tls;
  const has = (key: string) => present(secretText(secret, key)) !== undefined;
  const holdsCA = () => attempt(() => parseCertificate(secretText(secret, tls.crt) ?? "").isCA) === true;
  return !has("ca.key") && has(tls.crt) && (!has("ca.crt") || holdsCA()) ? tls : { crt: "ca.crt", key: "ca.key" };
}

/** Who else manages this Secret, and so would undo a write to it or be broken by the write. */
export function managerOf(secret: Live<V1Secret>): string | undefined {
  return externalManagerOf(secret) ?? (secret.immutable ? "whoever made it immutable" : undefined);
}

/** Blank text counts as absent. */
export function present(text: string | undefined): string | undefined {
  return text?.trim() ? text : undefined;
}
