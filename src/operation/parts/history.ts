// The histories of several installations. One that is out of reach hides no other.
import { messageOf } from "../../kube/errors.ts";
import { otherLandscapeReason } from "./foundation.ts";
import { firstInput, partsOf, runGroup, type Parts } from "./list.ts";
import type { Home } from "../model/component.ts";
import { withReach, type Installation } from "../diagnosis/reach.ts";
import { SILENT } from "../model/reporter.ts";
import type { RunOptions } from "../session/session.ts";
import { historiesIn, readHistory, type History } from "../history/read.ts";

export interface Histories {
  /** `part` is set for a part of a landscape. */
  installations: (History & { part?: string })[];
  /** What could not be read. */
  problems: string[];
}

/** Of every part of the imports. */
export async function historyOfParts(chain: Parts, options: RunOptions): Promise<Histories> {
  const read = { ...options, reporter: SILENT };
  const [results, foreign] = await Promise.all([
    runGroup(partsOf(chain), read, ({ input }, own) => readHistory(input, own)),
    otherLandscapeReason(firstInput(chain), read),
  ]);
  options.signal?.throwIfAborted();
  if (foreign) return { installations: [], problems: [foreign] };
  const part = (name: string) => chain.foundation && { part: name };
  return {
    installations: results.flatMap((one) => ("value" in one ? { ...part(one.name), ...one.value } : [])),
    problems: results.flatMap((one) => ("error" in one ? `${one.name}: ${messageOf(one.error)}` : [])),
  };
}

/** Of all that these clusters hold, and those that the installation leads to. `historiesIn` explains `where`. */
export function historyOfClusters(
  installation: Installation,
  where: { likely: readonly Home[]; namespace?: string },
  options: RunOptions,
): Promise<Histories> {
  return withReach(installation, options, async ({ session, answers, reached, cluster }) => {
    const away = new Map([...answers].flatMap(([name, { state, detail }]) => (state === "ok" ? [] : [[name, detail]])));
    away.delete("state");
    const read = (name: string): Promise<History[]> =>
      historiesIn(cluster(name), where.likely, where.namespace).catch((error: unknown) => {
        away.set(name, messageOf(error));
        return [];
      });
    // Two flags may name one cluster.
    const found = new Map((await Promise.all(reached.map(read))).flat().map((one) => [one.runs[0]?.holder, one]));
    const installations = [...found.values()];
    const isInstalled = installations.some(({ component }) => component === session.home.name);
    const problems: string[] = [];
    for (const [name, reason] of away) {
      const text = session.redactor.redact(reason);
      if (installation.clusters[session.roleOf(name)]) problems.push(text);
      else if (isInstalled) session.warn(`What is on record in the ${session.label(name)} is left out: ${text}`);
    }
    return { installations, problems };
  });
}
