import type { HttpResponse } from "./transport/types.ts";

export type Redirect = { to: URL } | { refusal: string };

const MAX_REDIRECTS = 10;

/**
 * Returns the target of a redirect, or the reason for not following it. This is stricter than kubectl in two ways.
 * kubectl sends its token to any host. It also turns a redirected write into a read, whose response then looks like
 * success.
 */
export function redirectOf(
  { status, headers: { location } }: HttpResponse,
  { method, address, hops }: { method: string; address: string; hops: number },
): Redirect | undefined {
  if (![301, 302, 303, 307, 308].includes(status) || !location || !URL.canParse(location, address)) return undefined;
  const from = new URL(address);
  const to = new URL(location, from);
  const refuse = (why: string) => ({ refusal: `the server redirects to ${to.origin}${to.pathname}, ${why}` });
  if (to.hostname !== from.hostname) return refuse("but credentials are sent only to the host in the kubeconfig");
  if (to.protocol !== "https:" && to.protocol !== from.protocol) return refuse("which is not https");
  if (method !== "GET" && status < 307)
    return refuse("which would turn the write into a read; use that address in the kubeconfig");
  return hops < MAX_REDIRECTS ? { to } : refuse(`after ${hops} redirects`);
}
