import { X509Certificate } from "node:crypto";

const format = (time: Date): string => time.toISOString().replace(/\.\d+Z$/, "Z");

/** When a token expires. Undefined unless it is a JWT with an `exp` claim. */
export function tokenExpiry(token: string | undefined): Date | undefined {
  try {
    const { exp } = JSON.parse(Buffer.from(token?.split(".")[1] ?? "", "base64url").toString()) as { exp: number };
    const expiry = new Date(exp * 1000);
    return Number.isNaN(expiry.getTime()) ? undefined : expiry;
  } catch {
    return undefined;
  }
}

function certificateFault(pem: string, now: Date): string | undefined {
  try {
    const { validFrom, validTo } = new X509Certificate(pem);
    if (now > new Date(validTo)) return `expired on ${format(new Date(validTo))}`;
    return now < new Date(validFrom) ? `is not valid before ${format(new Date(validFrom))}` : undefined;
  } catch {
    return undefined;
  }
}

/** Explains a rejection if the credentials have expired or are not valid yet. The server itself gives no reason. */
export function expiryReason({ cert, token }: { cert?: string; token?: string }, now: Date): string | undefined {
  const fault = cert && certificateFault(cert, now);
  if (fault) return `the kubeconfig's client certificate ${fault}`;
  const expiry = tokenExpiry(token);
  return expiry && expiry < now ? `the kubeconfig's token expired on ${format(expiry)}` : undefined;
}
