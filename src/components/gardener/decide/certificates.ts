import { bundleOf, expiryOf, fingerprint, formatTime, isSignedBy, leafProblems } from "../../../pki/index.ts";
import type { Serving } from "../material.ts";
import type { CertificateState, Chain, Held, Server, ServerState } from "../state.ts";
import { certificateId, currentChain, decideChain, PROGRAM_NAMES } from "./chain.ts";
import type { Deciding, Steps } from "./context.ts";

export interface ServerStep {
  state: ServerState;
  /** What the pods serve with, and the exports show. */
  inUse: Chain;
  serving: Serving;
}

export interface CertificateDecision {
  servers: Partial<Record<Server, Steps<ServerStep>>>;
  rotationId: string | undefined;
  rotating: boolean;
  /** A rotation waits for the user. */
  held: boolean;
  /** The chains before this run, as the baseline of `rotated` where nothing was exported yet. */
  before: Partial<Record<Server, Partial<Chain>>>;
}

/** Each side accepts the other's certificate, so one can replace the other in a single step. */
function interchangeable(a: Chain, b: Chain): boolean {
  return a.ca.crt === b.ca.crt || (isSignedBy(a.tls.crt, b.ca.crt) && isSignedBy(b.tls.crt, a.ca.crt));
}

/** A user's CA key is kept only until it has been written back. */
function storable(chain: Chain): Chain {
  const { key: _theirs, ...ca } = chain.ca;
  return chain.ca.origin === "supplied" && !chain.ca.replaces ? { ...chain, ca } : chain;
}

/** What pods may be serving on the way to `next`. */
function transitionTo(deciding: Deciding, server: Server, next: Chain): Pick<ServerState, "previous" | "switched"> {
  const { ca, tls, manager } = currentChain(deciding, server);
  if (!deciding.observed.deployments[server] || !ca || !tls) return {};
  const stored = deciding.observed.state?.installed?.certificates.servers[server];
  const now = { ca, tls, manager };
  let { previous, switched = false } = stored ?? {};
  if (!interchangeable(now, next) && (!previous || switched)) {
    previous = { ...now, ca: { ...ca, crt: bundleOf(ca.crt, previous?.ca.crt) } };
    switched = false;
  }
  if (!previous || (!switched && interchangeable(previous, next))) return {};
  // A certificate that no longer works protects nobody, and waiting for pods that serve it would never end.
  const works =
    leafProblems(previous.tls.crt, { usage: "serverAuth", ca: previous.ca.crt, now: deciding.now }).length === 0;
  return { previous, switched: switched || !works };
}

function confirmed({ settings }: Deciding, ca: Held): boolean {
  const given = settings.imports.certificateRotation.trustedCA?.toLowerCase().replace(/^sha256:|:/g, "");
  return given === fingerprint(ca.crt);
}

function stepsTo(deciding: Deciding, server: Server, next: Chain): { steps: Steps<ServerStep>; held: boolean } {
  const { previous, switched } = transitionTo(deciding, server, next);
  const name = PROGRAM_NAMES[server];
  const step = (
    title: string,
    inUse: Chain,
    trust: string,
    more: Partial<ServerState>,
  ): ServerStep & { title: string } => ({
    title,
    state: { current: storable(next), ...more },
    inUse,
    serving: { crt: inUse.tls.crt, key: inUse.tls.key, trust },
  });
  const narrow = step(`Trust only the new CA of the ${name}`, next, next.ca.crt, {});
  if (!previous) return { steps: [narrow], held: false };

  const both = bundleOf(previous.ca.crt, next.ca.crt);
  const widen = step(`Trust both CAs of the ${name}`, previous, both, { previous: storable(previous) });
  const change = step(`Switch the ${name} to its new CA`, next, both, { previous: storable(previous), switched: true });
  if (switched) return { steps: [change, narrow], held: false };
  const trustedElsewhere = server === "admission-controller" && deciding.settings.imports.rbac.seedAuthorizer.enabled;
  if (!trustedElsewhere || confirmed(deciding, next.ca)) return { steps: [widen, change, narrow], held: false };

  deciding.pending.push(
    `${change.title}: first put the export gardenerAdmissionControllerCABundle into the seed authorizer's kubeconfig of ` +
      `the garden's kube-apiserver, then set certificateRotation.trustedCA to ${fingerprint(next.ca.crt)}. ` +
      `The certificate in use expires on ${formatTime(expiryOf(previous.tls.crt))}.`,
  );
  return { steps: [widen], held: true };
}

/** For each server, the steps from what it serves now to what it should: trust both, switch, trust only the new one. */
export async function decideCertificates(deciding: Deciding): Promise<CertificateDecision> {
  const { settings, observed, known } = deciding;
  const { rotate, id } = settings.imports.certificateRotation;
  const stored: Partial<CertificateState> = observed.state?.installed?.certificates ?? {};
  const servers: Server[] = observed.admissionEnabled ? ["apiserver", "admission-controller"] : ["apiserver"];
  const before = Object.fromEntries(servers.map((server) => [server, currentChain(deciding, server)]));

  const underWay = stored.rotating === true || servers.some((server) => stored.servers?.[server]?.previous);
  const startsFresh = !stored.servers && !observed.deployments.apiserver;
  const lastId = stored.servers
    ? stored.rotationId
    : observed.record || !startsFresh
      ? observed.record?.certificateRotationId
      : id;
  const newId = id !== undefined && id !== lastId;
  const requested = !underWay && (newId || (rotate && !startsFresh));
  if (newId && underWay)
    deciding.pending.push(`Begin the certificate rotation ${id}: the one under way must end first. Run again.`);

  const decision: CertificateDecision = {
    servers: {},
    rotationId: requested ? (id ?? lastId) : lastId,
    rotating: requested || stored.rotating === true,
    held: false,
    before,
  };
  for (const server of servers) {
    const next = await decideChain(deciding, server, { requested, underWay });
    if (!next) continue;
    const { steps, held } = stepsTo(deciding, server, next);
    decision.servers[server] = steps;
    decision.held ||= held;
    const chains = [next, steps[0].state.previous].flatMap((chain) => [chain?.ca, chain?.tls, chain?.manager]);
    for (const one of chains) if (one && (one.origin !== "supplied" || one.replaces)) known.add(certificateId(one.crt));
  }
  return decision;
}

/** Once the user's Secrets hold what we issued for them, it is theirs like any other. */
export function writtenBack({ current, ...rest }: ServerState): ServerState {
  if (rest.previous) return { current, ...rest };
  const plain = <T extends Held>({ replaces: _done, ...held }: T): T => held as T;
  return {
    current: storable({
      ca: plain(current.ca),
      tls: plain(current.tls),
      ...(current.manager && { manager: plain(current.manager) }),
    }),
  };
}
