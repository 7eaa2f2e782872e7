import { countOutcomes } from "../../src/operation/run/changes.ts";
import { withReleasedNames } from "../../src/operation/clusters.ts";
import { deleteInstallation } from "../../src/operation/delete.ts";
import type { Change } from "../../src/operation/plan.ts";
import { reconcile } from "../../src/operation/reconcile.ts";
import type { RunInput } from "../../src/operation/run/session.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { exportOptions, resultStream } from "../exports.ts";
import { awaitInput } from "../input.ts";
import { colorsFor, inert, seconds } from "../output/text.ts";

interface Result {
  changes: readonly Change[];
  warnings: readonly string[];
  pending?: readonly string[];
  keyChanges?: readonly string[];
}

export function summaryLine(changes: readonly Change[]): string {
  const { created, changed, replaced, unchanged, deleted } = countOutcomes(changes);
  const replacements = replaced > 0 ? `, ${replaced} replaced` : "";
  return `${created} created, ${changed} changed${replacements}, ${unchanged} unchanged, ${deleted} deleted`;
}

function report({ flags, print }: Context, verb: string, { format }: RunInput, result: Result): number {
  const { warnings, pending = [], keyChanges = [] } = result;
  const component = format.name;
  const changes = withReleasedNames(format, result.changes);
  if (flags.output === "json") {
    const summary = countOutcomes(changes);
    print(
      JSON.stringify(
        { result: verb.toLowerCase(), component, summary, changes, keyChanges, pending, warnings },
        null,
        2,
      ),
    );
  } else {
    const { bold, yellow } = colorsFor(resultStream(flags));
    const headline = `${bold(`${verb} ${component}`)} in ${seconds(performance.now())}: ${summaryLine(changes)}.`;
    print([headline, ...pending.map((text) => `${yellow("Pending:")} ${inert(text)}`)].join("\n"));
  }
  return EXIT.done;
}

export async function reconcileCommand(context: Context): Promise<number> {
  const input = await awaitInput(context);
  const options = runOptions(context);
  const result = await reconcile(input, { ...options, ...(await exportOptions(context, input)) });
  return report(context, "Reconciled", input, result);
}

export async function deleteCommand(context: Context): Promise<number> {
  const input = await awaitInput(context);
  const { force, purge } = context.flags;
  const result = await deleteInstallation(input, { ...runOptions(context), force, purge });
  return report(context, "Deleted", input, result);
}
