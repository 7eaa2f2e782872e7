// What an error response to a write says about that write.
import { ApiError, hasStatus, isMissingRight, isSchemaError, isWebhookDenial } from "./errors.ts";

/** The server has judged the write and refused it. */
export interface Rejection {
  /**
   * - `schema`: the object has a field that its kind lacks, or a value of the wrong type.
   * - `invalid`: the kind's own validation refuses the object, or the change to it.
   * - `admission`: a webhook, a policy or a plugin refuses it. These may also look at other objects.
   */
  by: "schema" | "invalid" | "admission";
  /** Gardener's admission lists several reasons, one on each line. */
  reasons: string[];
}

export const POLICY_DENIAL = /admission webhook|AdmissionPolicy '|violates PodSecurity/;
const TEMPORARY = /etcdserver|rpc error|context (deadline|cancel)|time(d )?out|connection|not yet ready|dry run/i;
const LIST_ITEM = /\n\s*\* /;

function isJudgement(error: ApiError): boolean {
  if (isSchemaError(error) || error.status === 422) return true;
  // A webhook may choose any status. Gardener's denies a second internal domain with a conflict.
  if (isWebhookDenial(error) && error.status !== 429) return true;
  if (isMissingRight(error) || TEMPORARY.test(error.detail.replace(/denied the request.*/s, ""))) return false;
  // An admission plugin that returns a plain error produces a 500 whose Status has no reason.
  const isPluginError = error.reason === "" || /" not found$/.test(error.detail);
  if (error.status === 500) return isPluginError && !error.detail.includes("failed calling webhook");
  return error.status === 404 || (hasStatus(error, 400, 403, 413) && error.reason !== undefined);
}

function reasonsIn(detail: string): string[] {
  const [first = "", ...items] = detail.split(LIST_ITEM);
  return (items.length > 0 ? items : [first]).map((reason) => reason.replace(/\s*\n\s*/g, " ").trim());
}

/** Undefined if the error says nothing about the write itself, as with a missing right or a server that is down. */
export function rejectionOf(error: unknown): Rejection | undefined {
  if (!(error instanceof ApiError) || !isJudgement(error)) return undefined;
  const reasons = reasonsIn(error.detail);
  if (isSchemaError(error)) return { by: "schema", reasons };
  return { by: error.status === 422 && !POLICY_DENIAL.test(error.detail) ? "invalid" : "admission", reasons };
}
