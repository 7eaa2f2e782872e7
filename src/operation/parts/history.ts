import { flagWordOf } from "../../imports/clusters.ts";
// The histories of several installations. If one cannot be read, the others are still shown.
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

/** The history of every part of the imports. */
export async function historyOfParts(allParts: Parts, options: RunOptions): Promise<Histories> {
  const read = { ...options, reporter: SILENT };
  const [results, foreign] = await Promise.all([
    runGroup(partsOf(allParts), read, ({ input }, own) => readHistory(input, own)),
    otherLandscapeReason(firstInput(allParts), read),
  ]);
  options.signal?.throwIfAborted();
  if (foreign) return { installations: [], problems: [foreign] };
  const part = (name: string) => allParts.foundation && { part: name };
  return {
    installations: results.flatMap((one) => ("value" in one ? { ...part(one.name), ...one.value } : [])),
    problems: results.flatMap((one) => ("error" in one ? `${one.name}: ${messageOf(one.error)}` : [])),
  };
}

/**
 * The history of every installation in these clusters, and in the clusters found through them. `historiesIn` explains
 * `where`.
 */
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
      if (installation.clusters[flagWordOf(session.component, name)]) problems.push(text);
      else if (isInstalled) session.warn(`The history in the ${session.label(name)} is left out: ${text}`);
    }
    return { installations, problems };
  });
}
