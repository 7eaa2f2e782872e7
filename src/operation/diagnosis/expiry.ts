import type { V1Secret } from "@kubernetes/client-node";
import { certificatesIn, kubeconfigContents, tokenCredential } from "../../credentials/index.ts";
import { describeRef, refOf, type Live } from "../../kube/objects.ts";
import { secretText } from "../../kube/secret-data.ts";
import { formatTime } from "../../pki/index.ts";
import type { Verdict } from "../model/diagnosis.ts";

const REMEDY = "Run reconcile, which renews all that Groundwork has issued. If you supplied it, give a new one first.";

/** When the PEM text expires. A chain expires with its leaf, and a bundle of CAs with the CA that lasts longest. */
function certificateEnd(pem: string | undefined): Date | undefined {
  const all = certificatesIn(pem);
  const counted = all[0]?.isCA ? all : all.slice(0, 1);
  return counted.map(({ notAfter }) => notAfter).sort((a, b) => +b - +a)[0];
}

function endsIn(text: string): [string, Date | undefined][] {
  if (text.includes("-----BEGIN CERTIFICATE")) return [["certificate", certificateEnd(text)]];
  const { crt, ca, token } = kubeconfigContents(text);
  return [
    ["client certificate", certificateEnd(crt)],
    ["CA", certificateEnd(ca)],
    ["token", token ? tokenCredential("", token).notAfter : undefined],
  ];
}

/** The expired certificates in a Secret, and the expired credentials in its kubeconfigs. */
export function expiredIn(secret: Live<V1Secret> | undefined, now: Date): Verdict[] {
  if (!secret) return [];
  return Object.keys(secret.data ?? {}).flatMap((key) =>
    endsIn(secretText(secret, key) ?? "").flatMap(([what, end]): Verdict[] => {
      if (!end || end > now) return [];
      const detail = `the ${what} in ${key} expired at ${formatTime(end)}`;
      return [{ subject: describeRef(refOf(secret)), state: "broken", detail, remedy: REMEDY }];
    }),
  );
}
