import type { V1Secret } from "@kubernetes/client-node";
import { secretText } from "../kube/secret-data.ts";
import type { Pair } from "../pki/index.ts";

/** What a live Secret holds under `<stem>.crt` and `<stem>.key`, unchecked. */
export function storedPair(secret: Pick<V1Secret, "data"> | undefined, stem = "tls"): Partial<Pair> {
  return { crt: secretText(secret, `${stem}.crt`), key: secretText(secret, `${stem}.key`) };
}
