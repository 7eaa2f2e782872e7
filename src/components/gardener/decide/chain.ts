import { fingerprint } from "../../../pki/index.ts";
import { pairOf, type Supplied } from "../../common/supplied.ts";
import type { Role } from "../names.ts";
import { shortFingerprint } from "../record.ts";
import { PROGRAM_FIELDS } from "../settings/index.ts";
import type { Chain, Held, HeldPair, Server } from "../state.ts";
import { decideAuthority } from "./authority.ts";
import type { Deciding } from "./context.ts";
import { reportChain } from "./expiry.ts";
import { decideLeaf, isWritable, whyRenew, type LeafOrder } from "./leaf.ts";

export const PROGRAM_NAMES = {
  apiserver: "API server",
  "admission-controller": "admission controller",
  "controller-manager": "controller manager",
} as const;

export type Givens = Partial<Record<keyof Chain, Supplied>>;

export function certificateId(crt: string): string {
  return shortFingerprint(fingerprint(crt));
}

function suppliedFor({ observed: { certificates } }: Deciding, server: Server): Givens {
  return server === "apiserver"
    ? { ...certificates.apiServer, manager: certificates.controllerManager.tls }
    : certificates.admissionController;
}

/** What the imports supply, without the exports that were fed back: those mean "the current one". */
export function givenFor(deciding: Deciding, server: Server): Givens {
  const own = Object.entries(suppliedFor(deciding, server)).filter(
    ([, one]) => one && (one.secret || !deciding.known.has(certificateId(one.crt))),
  );
  return Object.fromEntries(own);
}

/** What the server has now: by our state, its former installer, the last exports, or exports that were fed back. */
export function currentChain(deciding: Deciding, server: Server): Partial<Chain> {
  const { observed, restored } = deciding;
  const [supplied, given] = [suppliedFor(deciding, server), givenFor(deciding, server)];
  const fedBack = (slot: keyof Chain): Held | undefined =>
    supplied[slot] && !given[slot]
      ? { crt: supplied[slot].crt, key: supplied[slot].key, origin: "generated" }
      : undefined;
  const fedBackPair = (slot: keyof Chain): HeldPair | undefined => {
    const pair = pairOf(fedBack(slot));
    return pair && { ...pair, origin: "generated" };
  };
  const sources = [
    observed.state?.installed?.certificates.servers[server]?.current,
    ...[observed.formerKeys?.chains[server]].filter((chain) => chain?.tls),
    restored?.chains[server],
    { ca: fedBack("ca"), tls: fedBackPair("tls"), manager: fedBackPair("manager") },
    observed.formerKeys?.chains[server],
  ];
  const chain = sources.find((source) => source?.ca) ?? {};
  // The imports or the last exports may have the key of a CA that we adopted without it.
  const key = sources.find((source) => source?.ca?.key && source.ca.crt === chain.ca?.crt)?.ca?.key;
  return key && chain.ca ? { ...chain, ca: { ...chain.ca, key } } : chain;
}

/** The chain that a server should end up with. Undefined after an error in the findings. */
export async function decideChain(
  deciding: Deciding,
  server: Server,
  { requested, underWay }: { requested: boolean; underWay: boolean },
): Promise<Chain | undefined> {
  const { imports } = deciding.settings;
  const [given, current] = [givenFor(deciding, server), currentChain(deciding, server)];
  const leafOrder = (role: Role & keyof typeof PROGRAM_NAMES, slot: "tls" | "manager"): LeafOrder => {
    const block = imports[PROGRAM_FIELDS[role].block].componentConfiguration.tls;
    return {
      role,
      name: `${PROGRAM_NAMES[role]} certificate`,
      block,
      given: given[slot],
      current: current[slot],
      requested,
    };
  };
  const serving = leafOrder(server, "tls");
  const block = imports[PROGRAM_FIELDS[server].block].componentConfiguration.ca;
  const name = `${PROGRAM_NAMES[server]} CA`;
  const leafFollows = !given.tls || isWritable(given.tls);
  const leafIsDue =
    !given.tls &&
    !given.ca &&
    current.ca !== undefined &&
    !current.ca.key &&
    whyRenew(deciding, serving, current.tls?.crt, current.ca.crt) !== undefined;

  const errors = deciding.findings.errors.length;
  const authority = {
    server,
    name,
    block,
    given: given.ca,
    current: current.ca,
    requested,
    underWay,
    leafFollows,
    leafIsDue,
  };
  const ca = await decideAuthority(deciding, authority);
  const signer = given.ca?.crt ?? current.ca?.crt ?? ca.crt;
  const broken = deciding.findings.errors.length > errors;
  const tls = broken && !given.tls ? undefined : await decideLeaf(deciding, serving, ca, broken ? undefined : signer);
  const managing = server === "apiserver" && !broken ? leafOrder("controller-manager", "manager") : undefined;
  const manager = managing && (await decideLeaf(deciding, managing, ca, given.ca?.crt));

  reportChain(deciding, authority, [serving, ...(managing ? [managing] : [])], {
    canSign: ca.key !== undefined,
    signer,
  });
  return tls && !broken ? { ca, tls, ...(manager && { manager }) } : undefined;
}
