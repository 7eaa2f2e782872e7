// A dry run meets the cluster as it is now, but the real write comes after the run's earlier writes. This file decides
// whether the server's answer will still hold then.
import { valueAt } from "../../kube/json.ts";
import { knownKind } from "../../kube/kinds.ts";
import { listSome } from "../../kube/list-some.ts";
import { describeRef, type KubeObject } from "../../kube/objects.ts";
import { POLICY_DENIAL, type Rejection } from "../../kube/rejection.ts";
import { invalidatedBy, resolvedBy } from "../apply/dependencies.ts";
import { keyOf } from "../model/changes.ts";
import { covers } from "../model/effect.ts";
import type { Change } from "../model/plan.ts";
import type { Session } from "../session/session.ts";
import { userAdvice } from "../waiting/remedy.ts";
import type { PlannedWrite, Preview } from "./preview.ts";

/** In a message, `refused` follows the object's name, and `notTried` follows "because". */
export type Verdict = { accepted: true } | { refused: string } | { notTried: string };

export interface Circumstances {
  session: Session;
  preview: Preview;
}

const SERVER_CHANGES = "an earlier part changes its API server first";
const MISSING = /not found|could not (be )?f[io]u?nd/;

/** The objects of one wave are written at the same time, so each of them may come first. */
function writesBefore({ writes }: Preview, write: PlannedWrite): PlannedWrite[] {
  return writes.filter((other) => other !== write && other.stage === 0 && other.wave <= write.wave);
}

function dependsOn({ ref, outcome }: Change): string {
  const verb = { created: "creates", deleted: "deletes" }[outcome as string] ?? "changes";
  return `the answer depends on ${describeRef(ref)}, which the run ${verb} first`;
}

/** The title of a task that may change or delete the object before this write. */
function earlierTask({ stages }: Preview, { cluster, ref, wave }: PlannedWrite): string | undefined {
  const tasks = stages[0]?.stage.waves.slice(0, wave).flatMap(({ task }) => task ?? []) ?? [];
  const writes = (["change", "delete"] as const).map((action) => ({ cluster, ref, action }));
  return tasks.find(({ effects = [] }) => effects.some((effect) => writes.some((one) => covers(effect, one))))?.title;
}

function admissionNames(object: KubeObject): string[] {
  const webhooks = (valueAt(object, ["webhooks"]) ?? []) as { name: string }[];
  return [`'${object.metadata.name}'`, ...webhooks.map(({ name }) => `"${name}"`)];
}

/** Whether a webhook or policy of this plan objects. The run may change its server or its parameters first. */
function isOwnPolicy({ stages }: Preview, reason: string): boolean {
  const objects = stages[0]?.objects.flat().map(({ object }) => object) ?? [];
  const registered = objects.filter((object) => knownKind(object)?.registers === "admission");
  return POLICY_DENIAL.test(reason) && registered.flatMap(admissionNames).some((name) => reason.includes(name));
}

/** Why this reason for a rejection may be gone when the run reaches the write. Undefined if it will stay. */
function doubtAbout(
  { session, preview }: Circumstances,
  write: PlannedWrite,
  by: Rejection["by"],
  reason: string,
): string | undefined {
  const earlier = writesBefore(preview, write);
  const isUsers = write.desired?.partial === true;
  const dependency = resolvedBy(write, by, reason, earlier);
  if (dependency) return dependsOn(dependency);
  if (session.input.changingServers?.includes(write.cluster))
    return `${SERVER_CHANGES} (the present one objects: ${reason})`;
  if (by === "schema") return undefined;

  const task = earlierTask(preview, write);
  if (task !== undefined) return `the step "${task}" may change it first`;
  const isRewritten = earlier.some((other) => keyOf(other) === keyOf(write));
  if (isRewritten && !isUsers) return "the run changes it in several steps";
  if (by === "invalid") return undefined;

  const isAfterOwnWrites = !isUsers && earlier.length > 0;
  if (isAfterOwnWrites && isOwnPolicy(preview, reason))
    return `the run may first change the policy that objects (${reason})`;
  // The programs that a component starts create namespaces and serve kinds, and so do the earlier parts.
  const mayAppear = session.input.forecast || isAfterOwnWrites;
  return mayAppear && MISSING.test(reason) ? "it needs something that does not exist yet" : undefined;
}

function remedyFor({ session }: Circumstances, reasons: string): string | undefined {
  if (/expected string, got .*Value:(-?\d|true|false)|unmarshal (number|bool) into .* type string/.test(reasons)) {
    return "Put the value in quotes";
  }
  if (reasons.includes("field is immutable")) {
    return "Keep the live value, or give the object a new name. If you can afford to lose it, you can also delete it and run again";
  }
  if (reasons.includes("already allocated"))
    return "Remove the Service that has it in one run, and add this one in the next";
  if (/^namespaces "[^"]*" not found$/.test(reasons)) return "Correct the namespace's name, or create it";
  return userAdvice(reasons, session.component.advice?.withoutFixedUser);
}

/** A rejection stands if at least one of its reasons will stay. */
export function judgeRejection(circumstances: Circumstances, write: PlannedWrite, rejection: Rejection): Verdict {
  const doubts = rejection.reasons.map((reason) => doubtAbout(circumstances, write, rejection.by, reason));
  const standing = rejection.reasons.filter((_, index) => doubts[index] === undefined);
  if (standing.length === 0) return { notTried: doubts[0] ?? "" };
  const reasons = listSome(standing, 5, "; ");
  const action = write.outcome === "deleted" ? "deleted" : write.outcome === "changed" ? "changed" : "created";
  const judge = rejection.by === "admission" ? "admission" : "the API server";
  const sentences = [`cannot be ${action}, because ${judge} refuses it: ${reasons}`, remedyFor(circumstances, reasons)];
  return { refused: sentences.flatMap((sentence) => sentence?.replace(/\.?$/, ".") ?? []).join(" ") };
}

export function judgeAcceptance({ session, preview }: Circumstances, write: PlannedWrite): Verdict {
  if (session.input.changingServers?.includes(write.cluster)) return { notTried: SERVER_CHANGES };
  const dependency = invalidatedBy(write, writesBefore(preview, write));
  return dependency ? { notTried: dependsOn(dependency) } : { accepted: true };
}
