import { formatFinding } from "../../imports/findings.ts";
import { withJudgedChecks } from "../health/checks.ts";
import { deletionsOf, mostPruned, takenAlong, assessLosses, type Losses } from "../losses/index.ts";
import type { Loss } from "../model/loss.ts";
import { checkClusters } from "../ownership/identify.ts";
import { lostCredentials } from "./lost-credentials.ts";
import { planSuspensions, type Suspensions } from "./preemption.ts";
import { checkPermissions, needsOf } from "./permissions.ts";
import type { ClusterName, Permission, Plan } from "../model/plan.ts";
import { checkReferences, preview, tasksOf, type Preview } from "./preview.ts";
import { Refusal, WrongCluster } from "../model/refusal.ts";
import type { Session } from "../session/session.ts";
import { unservedKinds } from "./unserved-kinds.ts";
import { readLaterParts, readRunState, type RunState } from "../state/run-state.ts";

export interface Prepared extends RunState {
  plan: Plan;
  preview: Preview & Suspensions;
  losses: Losses;
}

/**
 * Runs a component's steps. If they fail after a forbidden read, the missing right is the likely cause, and is reported
 * instead.
 */
export async function withFindings<T>(
  session: Session,
  { cache, context }: RunState,
  steps: () => Promise<T>,
): Promise<T> {
  try {
    const result = await steps();
    context.findings.throwIfErrors();
    return result;
  } catch (error) {
    if (error instanceof WrongCluster) throw error;
    await checkPermissions(session, { forbidden: cache.forbidden });
    throw error;
  } finally {
    if (cache.forbidden.length === 0) {
      for (const warning of context.findings.warnings) session.warn(formatFinding(warning));
    }
  }
}

function replacementOf(session: Session, name: ClusterName): Loss {
  const text =
    `The ${session.label(name)} has none of this installation's objects, and is taken for the replacement ` +
    "of a lost one. If its kubeconfig is wrong, correct it: the objects in the former cluster stay.";
  const { server, certificateAuthority } = session.cluster(name);
  return { text, subject: [name, server, certificateAuthority].join(" ") };
}

async function lossesOf(
  session: Session,
  run: RunState,
  plan: Plan,
  { changes, pruned, stages }: Preview,
): Promise<Losses> {
  const deletions = [
    ...changes.filter(({ outcome }) => outcome === "deleted" || outcome === "replaced"),
    ...deletionsOf(tasksOf(stages)),
  ];
  const declared = [plan, ...plan.stages].flatMap(({ losses = [] }) => losses);
  return assessLosses(session, run, [
    ...declared,
    ...mostPruned(run, pruned),
    ...(await takenAlong(session, run, deletions)),
  ]);
}

/** Observes, decides and checks. It writes nothing. If `leaseNeeds` is given, it also checks the rights to write. */
export async function prepare(
  session: Session,
  leaseNeeds?: readonly Permission[],
  begun?: RunState,
): Promise<Prepared> {
  const { component, input } = session;
  const run = begun ?? (await readRunState(session));
  const { cache, store, context } = run;
  const { plan, previewed } = await withFindings(session, run, async () => {
    const observing = component.observe(input.settings, context);
    // If the cluster is wrong, that error matters more than whatever the component concludes from it.
    observing.catch(() => {});
    const replaced = await checkClusters(session, run).catch(async (error: unknown) => {
      // If a cluster does not answer, the component's own error may explain that better.
      if (!(error instanceof Refusal)) await observing;
      throw error;
    });
    const observed = await observing;
    const replacements = replaced.map((name) => replacementOf(session, name));
    if (!component.identity?.confirmsReplacement) for (const { text } of replacements) session.warn(text);
    context.findings.throwIfErrors();
    const decided = await component.decide(input.settings, observed, context);
    const losses = [...(decided.losses ?? []), ...(component.identity?.confirmsReplacement ? replacements : [])];
    const plan = withJudgedChecks({ ...decided, losses }, context.now, (text) =>
      session.warn(session.redactor.redact(text)),
    );
    context.findings.throwIfErrors();
    const compared = await preview(session, cache, store, plan);
    const previewed = { ...compared, ...(await planSuspensions(session, cache, compared)) };
    for (const stage of previewed.stages) checkReferences(stage, store.place, context.findings);
    return { plan, previewed };
  });

  const { changes } = previewed;
  const tasks = tasksOf(previewed.stages).flatMap((task) => task.needs ?? []);
  const writing = leaseNeeds && (cache.forbidden.length > 0 || changes.some(({ outcome }) => outcome !== "unchanged"));
  const needs = writing ? [...needsOf(changes, session.wait), ...tasks, ...leaseNeeds] : [];
  const [unserved] = await Promise.all([
    unservedKinds(session, cache, previewed),
    input.laterParts?.listed.length === 0 && readLaterParts(session, run),
    checkPermissions(session, { forbidden: cache.forbidden, needs, changes: writing ? changes : [] }),
  ]);
  const obstacles = [...previewed.obstacles, ...lostCredentials(session, cache, previewed), ...unserved];
  if (obstacles.length > 0) throw new Refusal(obstacles.join("\n"));
  return { ...run, plan, preview: previewed, losses: await lossesOf(session, run, plan, previewed) };
}
