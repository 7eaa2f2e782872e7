import type { Tls } from "../../../../schemas/types.ts";
import {
  algorithmOf,
  DAY_MS,
  fingerprint,
  issueLeaf,
  leafProblems,
  leafRenewAt,
  parseCertificate,
  PkiError,
} from "../../../pki/index.ts";
import { issueOptions } from "../../common/ensure.ts";
import { aboutSupplied, checkLeaf } from "../../common/supplied-checks.ts";
import { pairOf, type Supplied } from "../../common/supplied.ts";
import { NAMESPACE, serviceHosts, workloadName, type Role } from "../names.ts";
import { configurationPath, requiredHosts } from "../settings/index.ts";
import type { Held, HeldPair } from "../state.ts";
import { REQUESTED } from "./authority.ts";
import type { Deciding } from "./context.ts";

const VALIDITY_MS = 365 * DAY_MS;

export interface LeafOrder {
  role: Role;
  name: string;
  block: Tls | undefined;
  /** The user's own. An export that was fed back is not. */
  given: Supplied | undefined;
  current: HeldPair | undefined;
  requested: boolean;
}

/** An adopted certificate stays as long as it works, whatever its subject and further names. */
export function whyRenew(
  { settings, now }: Deciding,
  { role, block, requested }: LeafOrder,
  crt: string | undefined,
  ca: string,
): string | undefined {
  if (crt === undefined) return "there is none";
  const [problem] = leafProblems(crt, { usage: "serverAuth", ca, names: requiredHosts(settings, role), now });
  if (problem) return problem.kind === "signer" ? "its CA changes" : problem.message;
  if (requested) return REQUESTED;
  if (now >= (leafRenewAt(crt, ca) ?? Infinity)) return "it is past 80% of its life";
  const { keyAlgorithm } = issueOptions(block, VALIDITY_MS);
  return keyAlgorithm && algorithmOf(parseCertificate(crt).publicKey) !== keyAlgorithm
    ? `its key is not ${keyAlgorithm}`
    : undefined;
}

/** A successor keeps the names of the one before, which others may rely on. */
async function issue(
  deciding: Deciding,
  order: LeafOrder,
  ca: Held & { key: string },
  before: string | undefined,
  because: string,
): Promise<HeldPair | undefined> {
  const { role, name, block } = order;
  const { dnsNames = [], ipAddresses = [] } = before === undefined ? {} : parseCertificate(before);
  const spec = {
    commonName: `${workloadName(role)}.${NAMESPACE}.svc.cluster.local`,
    usages: ["serverAuth"] as const,
    dnsNames: [...new Set([...serviceHosts(role), ...dnsNames])],
    ipAddresses,
    ...issueOptions(block, VALIDITY_MS),
  };
  try {
    const pair = await issueLeaf(spec, ca, deciding.now);
    deciding.keyChanges.push(before === undefined ? `Issue the ${name}` : `Renew the ${name}, because ${because}`);
    return { ...pair, origin: "generated" };
  } catch (error) {
    if (!(error instanceof PkiError)) throw error;
    return void deciding.findings.error(
      configurationPath(role === "controller-manager" ? "apiserver" : role, "ca"),
      error.message,
    );
  }
}

export function isWritable({ secret }: Supplied): boolean {
  return secret !== undefined && secret.managedBy === undefined;
}

/** `signer`: the CA that the supplied certificate must have come from, which differs from `ca` when we replace that. */
async function suppliedLeaf(
  deciding: Deciding,
  order: LeafOrder,
  given: Supplied,
  ca: Held,
  signer: string | undefined,
): Promise<HeldPair | undefined> {
  const { settings, findings, now } = deciding;
  const { role, current, requested } = order;
  const found = fingerprint(given.crt);
  const ours = given.secret && current?.replaces && [current.replaces, fingerprint(current.crt)].includes(found);
  if (ours && whyRenew(deciding, order, current.crt, ca.crt) === undefined) return current;

  const signing = pairOf(ca);
  const renewable = isWritable(given) && signing !== undefined && signer !== undefined;
  const demands = { usage: "serverAuth" as const, ca: ours ? undefined : signer, names: requiredHosts(settings, role) };
  const usable = checkLeaf(given, { ...demands, findings, now, renewable });
  if (!renewable && requested) {
    const why = !given.secret
      ? "it is given inline"
      : given.secret.managedBy
        ? `it is managed by ${given.secret.managedBy}`
        : "its CA's key is not known";
    findings.warn(given.path, aboutSupplied(given, `is left alone by the rotation, because ${why}`));
  }
  const because = renewable && usable ? whyRenew(deciding, order, given.crt, ca.crt) : undefined;
  if (!because || !signing) return given.key ? { crt: given.crt, key: given.key, origin: "supplied" } : undefined;
  const issued = await issue(deciding, order, { ...ca, ...signing }, given.crt, because);
  return issued && { ...issued, origin: "supplied", replaces: found };
}

/** The certificate that a program should end up with. Undefined if there can be none. */
export async function decideLeaf(
  deciding: Deciding,
  order: LeafOrder,
  ca: Held,
  signer: string | undefined,
): Promise<HeldPair | undefined> {
  const { role, given, current } = order;
  if (given) return suppliedLeaf(deciding, order, given, ca, signer);
  const because = whyRenew(deciding, order, current?.crt, ca.crt);
  if (because === undefined) return current;
  if (ca.key) return issue(deciding, order, { ...ca, key: ca.key }, current?.crt, because);

  const works =
    current && leafProblems(current.crt, { usage: "serverAuth", ca: ca.crt, now: deciding.now }).length === 0;
  // No program uses the controller manager's pair, so it is no reason to stop.
  if (role === "controller-manager") return works ? current : undefined;
  const message = `has no key, so the serving certificate cannot be issued although ${because}; add the key, or supply tls`;
  deciding.findings[works ? "warn" : "error"](configurationPath(role, "ca"), message);
  return works ? current : undefined;
}
