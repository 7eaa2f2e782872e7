import type { V1Secret } from "@kubernetes/client-node";
import { allOrErrors } from "../../../kube/errors.ts";
import type { Live } from "../../../kube/objects.ts";
import { objectPath } from "../../../kube/paths.ts";
import { READY, waiting } from "../../../kube/readiness.ts";
import { secretText } from "../../../kube/secret-data.ts";
import type { ClusterRef, Task, TaskContext } from "../../../operation/plan.ts";
import { formatTime } from "../../../pki/index.ts";
import { NAMESPACE, type Role } from "../names.ts";
import type { GardenerState } from "../state/index.ts";
import { claimsOf } from "../observe/token.ts";

export interface TokenOrder {
  role: Role;
  account: string;
  /** The token Secret to wait for, before asking for an expiring token. */
  secret: ClusterRef | undefined;
  /** An expiring token is second choice. */
  fallback: boolean;
}

const CONTROLLER_PATIENCE_MS = 10_000;
const ONE_YEAR_SECONDS = 365 * 86_400;

async function requestToken(
  context: TaskContext<GardenerState>,
  { account, fallback }: TokenOrder,
  expirationSeconds: number,
): Promise<string> {
  const garden = context.cluster("garden");
  const { status } = await garden.call<{ status: { token: string } }>({
    what: `request a token for ServiceAccount/${NAMESPACE}/${account}`,
    method: "POST",
    path: objectPath({ apiVersion: "v1", kind: "ServiceAccount", namespace: NAMESPACE, name: account }, "token"),
    body: { apiVersion: "authentication.k8s.io/v1", kind: "TokenRequest", spec: { expirationSeconds } },
  });
  const { lifetime } = claimsOf(status.token);
  const shortened = lifetime && lifetime.notAfter.getTime() - garden.clock.now().getTime() < expirationSeconds * 900;
  if (lifetime && (fallback || shortened)) {
    const cause = fallback
      ? "The virtual garden fills no token Secrets"
      : "The virtual garden grants less time than was asked for";
    const [from, until] = [lifetime.renewAt, lifetime.notAfter].map(formatTime);
    context.warn(`${cause}, so the token of ${account} expires. Run Groundwork again between ${from} and ${until}.`);
  }
  return status.token;
}

async function fetchToken(
  context: TaskContext<GardenerState>,
  order: TokenOrder,
  expirationSeconds: number,
): Promise<string> {
  const tokenIn = (live: Live | undefined): string | undefined =>
    secretText(live as Live<V1Secret> | undefined, "token");
  const filled =
    order.secret &&
    (await context.waitFor(
      order.secret,
      (live) => (tokenIn(live) ? READY : waiting("no token yet")),
      CONTROLLER_PATIENCE_MS,
    ));
  return tokenIn(filled) ?? requestToken(context, order, expirationSeconds);
}

/** Puts a token for each order into `tokens`, from which the kubeconfigs are then built. */
export function tokensTask(
  orders: readonly TokenOrder[],
  tokens: Map<Role, string>,
  expirationSeconds = ONE_YEAR_SECONDS,
): Task<GardenerState> {
  return {
    title: "Get tokens for the virtual garden",
    writes: false,
    needs: orders.flatMap(({ account, secret }) => {
      const where = { cluster: "garden" as const, group: "", namespace: NAMESPACE };
      if (secret)
        return ["list", "watch"].map((verb) => ({ ...where, verb, resource: "secrets", name: secret.ref.name }));
      return [{ ...where, verb: "create", resource: "serviceaccounts/token", name: account }];
    }),
    run: async (context) => {
      await allOrErrors(
        orders.map(async (order) => tokens.set(order.role, await fetchToken(context, order, expirationSeconds))),
      );
    },
  };
}
