// Which token the pods of each admission component get.
import { planToken, reportOf, type Report } from "../../credentials/index.ts";
import { tokenSecret } from "../../manifests/index.ts";
import { fetchTokens, inGarden, type Wave } from "../../operation/index.ts";
import { accountOf, WAVES } from "./names.ts";
import type { Observed } from "./observe/index.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";

export interface TokensDecision {
  /** By the Extension's name: the working tokens and, once the wave has run, the fetched ones. */
  tokens: ReadonlyMap<string, string>;
  wave: Wave<State>;
  report: Report;
}

export function decideTokens({ virtualGarden }: Settings, { admissions }: Observed, now: Date): TokensDecision {
  const plans = admissions.flatMap(({ name, token: live }) => {
    if (!live) return [];
    const secret = live.secret && { cluster: "garden", ref: live.secret };
    const order = {
      account: { cluster: "garden", ref: accountOf(name) },
      secret: live.secretIsIgnored ? undefined : secret,
      fallback: secret !== undefined,
      hasController: virtualGarden?.isDeployed,
      expirationSeconds: virtualGarden?.expirationSeconds,
    };
    return {
      ...planToken({ ...live, name: `token of ${name}'s admission`, ours: true }, now),
      name,
      live,
      secret,
      order,
    };
  });
  const { tokens, task } = fetchTokens<string, State>("Get tokens for the garden", {
    kept: plans.flatMap(({ name, token }) => (token ? [[name, token] as const] : [])),
    orders: plans.flatMap(({ name, token, order }) => (token ? [] : [[name, order] as const])),
  });
  const wave = {
    name: "tokens",
    title: WAVES.tokens,
    remove: plans.flatMap(({ secret, live }) => (secret && live.secretIsStale ? secret : [])),
    objects: plans.flatMap(({ name, secret }) =>
      secret
        ? inGarden(tokenSecret({ namespace: secret.ref.namespace, name: secret.ref.name }, accountOf(name).name))
        : [],
    ),
    task,
  };
  return { tokens, wave, report: reportOf(...plans.map(({ report }) => report)) };
}
