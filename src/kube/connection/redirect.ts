import type { HttpResponse } from "./transport/types.ts";

export type Redirect = { to: URL } | { refusal: string };

const MOST_REDIRECTS = 10;

/**
 * Where an answer sends a request on to, or why it is not sent there. This is stricter than kubectl in two ways: that
 * takes its token to any host, and turns a write into a read whose answer then passes for success.
 */
export function redirectOf(
  { status, headers: { location } }: HttpResponse,
  { method, address, hops }: { method: string; address: string; hops: number },
): Redirect | undefined {
  if (![301, 302, 303, 307, 308].includes(status) || !location || !URL.canParse(location, address)) return undefined;
  const from = new URL(address);
  const to = new URL(location, from);
  const refuse = (why: string) => ({ refusal: `the server redirects to ${to.origin}${to.pathname}, ${why}` });
  if (to.hostname !== from.hostname) return refuse("and credentials go to no other host than the kubeconfig's server");
  if (to.protocol !== "https:" && to.protocol !== from.protocol) return refuse("which is not https");
  if (method !== "GET" && status < 307)
    return refuse("in a way that drops the write; put that address into the kubeconfig");
  return hops < MOST_REDIRECTS ? { to } : refuse(`after ${hops} redirects`);
}
