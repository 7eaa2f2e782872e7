import type { Chain } from "../../src/operation/chain/parts.ts";
import { deleteChain, reconcileChain } from "../../src/operation/chain/writing.ts";
import type { PartResult } from "../../src/operation/failure.ts";
import type { Change } from "../../src/operation/plan.ts";
import { chainJson, runJson, type Done } from "../../src/operation/reports/json.ts";
import { countOutcomes } from "../../src/operation/run/changes.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { exportOptions, resultStream } from "../exports.ts";
import { awaitChain } from "../input.ts";
import { partsText, resultsOf, type Presenter } from "../output/parts.ts";
import { colorsFor, inert, seconds } from "../output/text.ts";

const VERBS = { reconciled: "Reconciled", deleted: "Deleted" };

export function summaryLine(changes: readonly Change[]): string {
  const { created, changed, replaced, unchanged, deleted } = countOutcomes(changes);
  const replacements = replaced > 0 ? `, ${replaced} replaced` : "";
  return `${created} created, ${changed} changed${replacements}, ${unchanged} unchanged, ${deleted} deleted`;
}

async function report(
  context: Context,
  result: keyof typeof VERBS,
  chain: Chain,
  running: Promise<PartResult<Done>[]>,
): Promise<number> {
  const { flags, print } = context;
  const { bold, yellow } = colorsFor(resultStream(flags));
  const took = (): string => ` in ${seconds(performance.now())}`;
  const presenter = {
    separator: "\n",
    json: (component, done) => runJson(result, component, done),
    text: (_, { changes, pending = [] }, title) =>
      [
        `${bold(`${VERBS[result]} ${title}`)}${chain.foundation ? "" : took()}: ${summaryLine(changes)}.`,
        ...pending.map((text) => `${yellow("Pending:")} ${inert(text)}`),
      ].join("\n"),
  } satisfies Presenter<Done>;
  const results = await resultsOf(context, chain, running, presenter);
  if (flags.output === "json") print(JSON.stringify(chainJson(chain, results, presenter.json), null, 2));
  else print(partsText(chain, results, presenter) + (chain.foundation ? `\nDone${took()}.` : ""));
  return EXIT.done;
}

export async function reconcileCommand(context: Context): Promise<number> {
  const { chain, files } = await awaitChain(context);
  const options = { ...runOptions(context), ...(await exportOptions(context, chain, files)) };
  return report(context, "reconciled", chain, reconcileChain(chain, options));
}

export async function deleteCommand(context: Context): Promise<number> {
  const { chain } = await awaitChain(context);
  const { force, purge } = context.flags;
  return report(context, "deleted", chain, deleteChain(chain, { ...runOptions(context), force, purge }));
}
