import type { V1Secret } from "@kubernetes/client-node";
import { claimsOf, type TokenRow } from "../../credentials/token.ts";
import { isSignedWith } from "../../credentials/signing-rotation.ts";
import { allOrErrors } from "../../kube/errors.ts";
import { describeRef, type Live } from "../../kube/objects.ts";
import { objectPath } from "../../kube/paths.ts";
import type { ClusterReader } from "../../kube/reader.ts";
import { READY, waiting } from "../../kube/readiness.ts";
import { secretText } from "../../kube/secret-data.ts";
import { formatTime } from "../../pki/index.ts";
import type { ClusterRef, Permission, Task, TaskContext } from "../model/plan.ts";

export interface LiveToken extends Pick<TokenRow, "lasting" | "expiring" | "mounted"> {
  /** The token Secret holds a token that does not work. */
  secretIsStale: boolean;
  /** The token Secret has been waiting for a controller for some time. */
  secretIsIgnored: boolean;
}

export interface TokenOrder {
  account: ClusterRef;
  /** The token Secret to wait for, before asking for an expiring token. */
  secret: ClusterRef | undefined;
  /** An expiring token is only the fallback here, so the user is warned if one is used. */
  fallback: boolean;
  /** The controller that fills the Secret is known to exist, but it may first have to win a leader election. */
  hasController?: boolean;
  /** Default: a year. */
  expirationSeconds?: number;
}

const IGNORED_AFTER_MS = 60_000;
const CONTROLLER_PATIENCE_MS = 10_000;
const ELECTION_PATIENCE_MS = 60_000;
const ONE_YEAR_SECONDS = 365 * 86_400;

/**
 * Asks the cluster whether the account's token still works: the token in its Secret, or else the one that the pods
 * have. With a `signer`, only tokens of that signer count.
 */
export async function checkTokens(
  cluster: ClusterReader,
  { account, secret, mounted, signer }: { account?: Live; secret?: Live<V1Secret>; mounted?: string; signer?: string },
  now: Date,
): Promise<LiveToken> {
  const working = async (token: string | undefined): Promise<string | undefined> => {
    if (!token || !account || (signer !== undefined && !isSignedWith(token, signer))) return undefined;
    const { subject, accountUid } = claimsOf(token);
    const { namespace, name, uid } = account.metadata;
    // An API server caches a valid token for some seconds, even after its account is deleted.
    const fits = subject === `system:serviceaccount:${namespace}:${name}` && accountUid === uid;
    return fits && (await cluster.acceptsToken(token)) ? token : undefined;
  };

  const inSecret = secretText(secret, "token");
  const lasting = await working(inSecret);
  const expiring = !lasting && mounted && claimsOf(mounted).lifetime ? await working(mounted) : undefined;
  const age = now.getTime() - Date.parse(secret?.metadata.creationTimestamp ?? "");
  const secretIsIgnored = !inSecret && age > IGNORED_AFTER_MS;
  return { lasting, expiring, mounted, secretIsStale: Boolean(inSecret) && !lasting, secretIsIgnored };
}

async function requestToken<State>(context: TaskContext<State>, order: TokenOrder): Promise<string> {
  const { account, fallback, expirationSeconds = ONE_YEAR_SECONDS } = order;
  const cluster = context.read(account.cluster);
  const { status } = await cluster.ask<{ status: { token: string } }>({
    what: `request a token for ${describeRef(account.ref)}`,
    path: objectPath(account.ref, "token"),
    body: { apiVersion: "authentication.k8s.io/v1", kind: "TokenRequest", spec: { expirationSeconds } },
  });
  const { lifetime } = claimsOf(status.token);
  const shortened = lifetime && lifetime.notAfter.getTime() - cluster.clock.now().getTime() < expirationSeconds * 900;
  if (lifetime && (fallback || shortened)) {
    const cause = fallback ? "fills no token Secrets" : "grants less time than was asked for";
    const [from, until] = [lifetime.renewAt, lifetime.notAfter].map(formatTime);
    context.warn(
      `The ${cluster.label} ${cause}, so the token of ${account.ref.name} expires. ` +
        `Run Groundwork again between ${from} and ${until}.`,
    );
  }
  return status.token;
}

async function fetchToken<State>(context: TaskContext<State>, order: TokenOrder): Promise<string> {
  const tokenIn = (live: Live | undefined): string | undefined =>
    secretText(live as Live<V1Secret> | undefined, "token");
  const isFilled = (live: Live) => (tokenIn(live) ? READY : waiting("no token yet"));
  const patienceMs = order.hasController ? ELECTION_PATIENCE_MS : CONTROLLER_PATIENCE_MS;
  const filled = order.secret && (await context.waitFor(order.secret, isFilled, patienceMs));
  return tokenIn(filled) ?? requestToken(context, order);
}

function needsOf({ account: { cluster, ref }, secret }: TokenOrder): Permission[] {
  const where = { cluster, group: "", namespace: ref.namespace };
  if (secret) return ["list", "watch"].map((verb) => ({ ...where, verb, resource: "secrets", name: secret.ref.name }));
  return [{ ...where, verb: "create", resource: "serviceaccounts/token", name: ref.name }];
}

/**
 * The task that fetches the ordered tokens, if any were ordered. Once it has run, `tokens` holds them as well as the
 * kept tokens.
 */
export function fetchTokens<Id, State>(
  title: string,
  { kept, orders }: { kept: readonly (readonly [Id, string])[]; orders: readonly (readonly [Id, TokenOrder])[] },
): { tokens: ReadonlyMap<Id, string>; task: Task<State> | undefined } {
  const tokens = new Map(kept);
  const run = async (context: TaskContext<State>): Promise<void> => {
    await allOrErrors(orders.map(async ([id, order]) => tokens.set(id, await fetchToken(context, order))));
  };
  const needs = orders.flatMap(([, order]) => needsOf(order));
  return { tokens, task: orders.length > 0 ? { title, needs, run } : undefined };
}
