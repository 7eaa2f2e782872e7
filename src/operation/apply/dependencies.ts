// The server judges a write by other objects too. This file says which of a run's earlier writes can change that
// judgement. A dry run cannot show their effect, and a real write may reach the server before its caches have.
import { isKind } from "../../kube/kinds.ts";
import { groupOf, refKey, type ObjectRef } from "../../kube/objects.ts";
import { POLICY_DENIAL, type Rejection } from "../../kube/rejection.ts";
import type { Change, ClusterRef, Desired } from "../model/plan.ts";

/** A deletion has no `desired`. */
interface Write extends ClusterRef {
  desired?: Desired;
}

function definesKindOf({ ref }: Change, other: ObjectRef): boolean {
  return isKind(ref, "CustomResourceDefinition") && ref.name.replace(/^[^.]*\./, "") === groupOf(other.apiVersion);
}

/** Webhooks and policies choose their objects by the labels of the namespace too. */
function changesPoliciesFor({ ref }: Change, write: Write): boolean {
  const isItsNamespace = isKind(ref, "Namespace") && ref.name === write.ref.namespace;
  return isItsNamespace || groupOf(ref.apiVersion) === "admissionregistration.k8s.io";
}

function declaredOn({ desired }: Write, { ref }: Change): NonNullable<Desired["admittedWith"]> {
  return desired?.admittedWith?.filter((other) => refKey(other.ref) === refKey(ref)) ?? [];
}

function resolves(earlier: Change, write: Write, by: Rejection["by"], reason: string): boolean {
  if (definesKindOf(earlier, write.ref)) return true;
  if (by === "schema") return false;
  if (reason.includes("already allocated")) return isKind(earlier.ref, "Service") && earlier.outcome !== "created";
  if (reason.includes("exceeded quota")) {
    const makesRoom = earlier.outcome === "deleted" || earlier.ref.kind === "ResourceQuota";
    return makesRoom && earlier.ref.namespace === write.ref.namespace;
  }
  if (by === "invalid") return false;
  if (earlier.outcome !== "deleted" && reason.includes(`"${earlier.ref.name}" not found`)) return true;
  if (POLICY_DENIAL.test(reason) && changesPoliciesFor(earlier, write)) return true;
  return declaredOn(write, earlier).some((other) => other.removes?.(reason) ?? true);
}

/** The earlier write that may remove this reason for a rejection, if there is one. */
export function resolvedBy(
  write: Write,
  by: Rejection["by"],
  reason: string,
  earlier: readonly Change[],
): Change | undefined {
  return earlier.find((one) => one.cluster === write.cluster && resolves(one, write, by, reason));
}

/** An earlier write after which the server may refuse what it accepts now, if there is one. */
export function invalidatedBy(write: Write, earlier: readonly Change[]): Change | undefined {
  const isUsers = write.desired?.partial === true;
  const takesAddress =
    isUsers && isKind(write.ref, "Service") && /"(nodePort|clusterIP)"/.test(JSON.stringify(write.desired?.object));
  const matters = (one: Change): boolean =>
    definesKindOf(one, write.ref) ||
    declaredOn(write, one).some((other) => other.removes === undefined || other.adds) ||
    (takesAddress && isKind(one.ref, "Service") && one.outcome !== "deleted") ||
    // A component's own policies are made to admit its own objects.
    (changesPoliciesFor(one, write) && one.outcome !== "deleted" && isUsers);
  return earlier.find((one) => one.cluster === write.cluster && matters(one));
}
