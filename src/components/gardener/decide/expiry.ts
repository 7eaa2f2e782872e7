import { expiryOf, leafRenewAt, renewAt } from "../../../pki/index.ts";
import type { AuthorityOrder } from "./authority.ts";
import type { Deciding } from "./context.ts";
import { isWritable, type LeafOrder } from "./leaf.ts";

/** Notes when a server's live certificates expire, and when a run would renew each. The serving leaf comes first. */
export function reportChain(
  { credentials }: Deciding,
  authority: AuthorityOrder,
  leaves: readonly LeafOrder[],
  { canSign, signer }: { canSign: boolean; signer: string },
): void {
  const report = (
    { name, given, current }: AuthorityOrder | LeafOrder,
    kind: "ca" | "certificate",
    renewal: (crt: string) => Date | undefined,
  ): void => {
    const live = given ?? (current && { crt: current.crt, source: current.origin });
    if (!live) return;
    credentials.push({ name, kind, source: live.source, notAfter: expiryOf(live.crt), renewAt: renewal(live.crt) });
  };

  const { given, block, leafFollows } = authority;
  const caIsOurs = leafFollows && (!given || (block?.managed && isWritable(given) && given.key));
  report(authority, "ca", (crt) => (caIsOurs ? renewAt(crt) : undefined));
  // A leaf that lasts as long as its CA is renewed with it.
  const withCA = caIsOurs ? renewAt(signer) : undefined;
  for (const [index, leaf] of leaves.entries()) {
    const ours = leaf.given ? isWritable(leaf.given) && canSign : canSign || (caIsOurs && index === 0);
    report(leaf, "certificate", (crt) => (ours ? (leafRenewAt(crt, signer) ?? withCA) : undefined));
  }
}
