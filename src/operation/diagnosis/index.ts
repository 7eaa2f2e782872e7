import { refKey } from "../../kube/objects.ts";
import { historyAt } from "../history/read.ts";
import type { Run } from "../history/record.ts";
import type { RunOptions } from "../session/session.ts";
import { bundleFiles } from "./bundle.ts";
import { causeOf, checkLink, joinedByName, type Cause, type Link } from "./links.ts";
import { gatherEvidence, learnSecrets } from "./evidence.ts";
import { withReach, type Installation, type Reach } from "./reach.ts";
import type { Examination, Verdict } from "../model/diagnosis.ts";
import { checkWorkload } from "./workload.ts";

/** No text in it holds a secret value. */
export interface Diagnosis {
  result: "healthy" | "trouble";
  component: string;
  time: string;
  cause: Cause | undefined;
  links: Link[];
  /** The last run that wrote anything. */
  lastRun: Run | undefined;
}

export interface DiagnoseOptions extends RunOptions {
  /** Set if the imports describe another installation than the clusters hold. It gives the reason. */
  mismatch?: string;
  /** Also collect the files of a bundle. These reports are added to it, by file name. */
  bundle?: { reports: Record<string, unknown> };
}

function examinationOf({ session, inventory, answers, cluster }: Reach): Examination {
  const listed = new Set(inventory.map(({ ref }) => refKey(ref)));
  return {
    now: session.now(),
    clusters: [...answers.keys()].filter((name) => name !== "state"),
    cluster,
    answerOf: (name) => answers.get(name),
    isListed: (ref) => listed.has(refKey(ref)),
    checkWorkload: (target) => {
      cluster(target.cluster);
      return checkWorkload(session, target);
    },
  };
}

function masked({ checks, ...link }: Link, mask: (text: string) => string): Link {
  const shown = (check: Verdict): Verdict => ({ ...check, detail: mask(check.detail), log: check.log?.map(mask) });
  return { ...link, checks: checks.map(shown) };
}

/**
 * Checks each of the component's links, and writes nothing. It reports all that it can reach, and fails only when it is
 * stopped.
 */
export function diagnose(
  installation: Installation,
  options: DiagnoseOptions,
): Promise<{ diagnosis: Diagnosis; files?: Record<string, string> }> {
  const { name: component, diagnosis: rules } = installation.component;
  return withReach(installation, options, async (reach) => {
    const { session, answers } = reach;
    const examination = examinationOf(reach);
    // A log is masked before it is analysed, so all secret values must be known first.
    const unmaskable = await learnSecrets(reach);
    const { links: ownLinks, garden } = rules.examine(examination);
    const { objects, lists } = rules.evidence(examination.clusters);
    const partLists = installation.parts.flatMap((part) => part.lists(examination.clusters, garden.cluster));
    const wanted = { objects, lists: [...lists, ...partLists] };
    const evidence = await gatherEvidence(reach, wanted, options.bundle !== undefined);

    const own = ["runtime", "state"].flatMap((name) => answers.get(name) ?? []);
    if (options.mismatch) own.push({ subject: "imports", state: "broken", detail: options.mismatch });
    const allLinks = [
      { [session.label("runtime")]: [() => Promise.resolve(own)] },
      ownLinks,
      ...installation.parts.map((part) => part.links(examination, garden)),
    ];
    const [history, ...checked] = await Promise.all([
      reach.reached.includes("runtime") ? historyAt(reach.cluster("runtime"), session.home).catch(() => {}) : undefined,
      ...[...joinedByName(allLinks)].map(([name, probes]) => checkLink(name, probes)),
    ]);
    const mask = session.redactor.masker();
    const links = checked.map((link) => masked(link, mask));
    const cause = causeOf(links);
    const time = examination.now.toISOString();
    const result = cause ? "trouble" : "healthy";
    const diagnosis: Diagnosis = { result, component, time, cause, links, lastRun: history?.runs[0] };
    if (!options.bundle) return { diagnosis };
    const reports = { "diagnosis.json": diagnosis, "history.json": history, ...options.bundle.reports };
    return { diagnosis, files: await bundleFiles(reach, { ...evidence, reports, unmaskable }) };
  });
}
