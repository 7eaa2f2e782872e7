import type { Ca } from "../../../../schemas/types.ts";
import {
  algorithmOf,
  attempt,
  DAY_MS,
  fingerprint,
  formatTime,
  issueAuthority,
  parseCertificate,
} from "../../../pki/index.ts";
import { parseCertificates, renewAt } from "../../../pki/index.ts";
import { issueOptions } from "../../common/ensure.ts";
import { aboutSupplied, checkAuthority } from "../../common/supplied-checks.ts";
import type { Supplied } from "../../common/supplied.ts";
import { configurationPath } from "../settings/index.ts";
import type { Held, Server } from "../state.ts";
import type { Deciding } from "./context.ts";

const VALIDITY_MS = 5 * 365 * DAY_MS;
const COMMON_NAMES: Record<Server, string> = {
  apiserver: "ca-gardener",
  "admission-controller": "ca-gardener-admission-controller",
};

export const REQUESTED = "a rotation was requested";

export interface AuthorityOrder {
  server: Server;
  name: string;
  block: Ca | undefined;
  /** The user's own. An export that was fed back is not. */
  given: Supplied | undefined;
  current: Held | undefined;
  requested: boolean;
  underWay: boolean;
  /** Whether we could sign its leaf again: false for an inline one, or one that someone else manages. */
  leafFollows: boolean;
  /** Our leaf must be replaced, which takes the CA's key. */
  leafIsDue: boolean;
}

function whyReplace(
  { block, requested, underWay, leafIsDue }: AuthorityOrder,
  ca: Pick<Held, "crt" | "key">,
  now: Date,
): string | undefined {
  const { notAfter, publicKey } = parseCertificate(ca.crt);
  const { keyAlgorithm } = issueOptions(block, VALIDITY_MS);
  if (now > notAfter) return `it expired on ${formatTime(notAfter)}`;
  if (leafIsDue && !ca.key) return "its certificate must be renewed, and its key is not known";
  if (underWay) return undefined;
  if (requested) return REQUESTED;
  if (now >= renewAt(ca.crt)) return "it is past 80% of its life";
  return keyAlgorithm && algorithmOf(publicKey) !== keyAlgorithm ? `its key is not ${keyAlgorithm}` : undefined;
}

async function issue(
  { now, keyChanges }: Deciding,
  { server, name, block }: AuthorityOrder,
  because?: string,
): Promise<Held> {
  keyChanges.push(because ? `Rotate the ${name}, because ${because}` : `Issue the ${name}`);
  const pair = await issueAuthority({ commonName: COMMON_NAMES[server], ...issueOptions(block, VALIDITY_MS) }, now);
  return { ...pair, origin: "generated" };
}

/** Replacing the CA of a cluster or of etcd would break far more than Gardener. */
function isInfrastructure({ observed }: Deciding, crt: string): boolean {
  const own = parseCertificate(crt).x509.fingerprint256;
  const bundles = [...observed.clusterAuthorities, observed.certificates.etcd.ca?.crt ?? ""];
  return bundles.some(
    (bundle) => attempt(() => parseCertificates(bundle).some(({ x509 }) => x509.fingerprint256 === own)) === true,
  );
}

/** Why we may not replace a supplied CA; undefined if we may. */
function whyTheirs(
  deciding: Deciding,
  { block, leafFollows }: AuthorityOrder,
  { secret, key, crt }: Supplied,
): string | undefined {
  if (!secret) return "it is given inline";
  if (secret.managedBy) return `it is managed by ${secret.managedBy}`;
  if (!block?.managed) return "its block does not set managed: true";
  if (!key) return "its Secret has no key";
  if (isInfrastructure(deciding, crt)) return "it is also the CA of a cluster or of etcd";
  return leafFollows ? undefined : "its serving certificate is not ours to replace";
}

async function suppliedAuthority(deciding: Deciding, order: AuthorityOrder, given: Supplied): Promise<Held> {
  const { current, requested } = order;
  const found = fingerprint(given.crt);
  if (given.secret && current?.replaces && [current.replaces, fingerprint(current.crt)].includes(found)) return current;

  const theirs = whyTheirs(deciding, order, given);
  const usable = checkAuthority(given, { findings: deciding.findings, now: deciding.now, renewable: !theirs });
  if (theirs && requested)
    deciding.findings.warn(given.path, aboutSupplied(given, `is left alone by the rotation, because ${theirs}`));
  const because = theirs || !usable ? undefined : whyReplace(order, given, deciding.now);
  if (!because) return { crt: given.crt, key: given.key, origin: "supplied" };
  return { ...(await issue(deciding, order, because)), origin: "supplied", replaces: found };
}

/** The CA that a server should end up with. */
export async function decideAuthority(deciding: Deciding, order: AuthorityOrder): Promise<Held> {
  const { given, current, server } = order;
  if (given) return suppliedAuthority(deciding, order, given);
  if (!current) return issue(deciding, order);
  const because = whyReplace(order, current, deciding.now);
  if (because && order.leafFollows) return issue(deciding, order, because);
  if (because) {
    deciding.findings.warn(
      configurationPath(server, "ca"),
      `is left alone although ${because}: its serving certificate is not ours to replace`,
    );
  }
  return current;
}
