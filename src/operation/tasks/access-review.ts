import type {
  V1SelfSubjectReview,
  V1SubjectAccessReviewSpec,
  V1SubjectAccessReviewStatus,
} from "@kubernetes/client-node";
import { ignoring } from "../../kube/errors.ts";
import { pollUntil } from "../../kube/wait.ts";
import { binding, userSubject } from "../../manifests/index.ts";
import type { ClusterName, TaskContext } from "../model/plan.ts";
import type { Effect } from "../model/effect.ts";
import type { TaskReader } from "../model/task-reader.ts";

/** A killed run may have left this binding behind, so a component that makes access reviews removes it on every run. */
export const ACCESS_REVIEW_BINDING = "groundwork-access-review";
/** Kubernetes' own role for those who ask what others may do. */
const DELEGATOR = { kind: "ClusterRole", name: "system:auth-delegator" };
const PATIENCE_MS = 30_000;
const PAUSE_MS = 200;

export type Review = () => Promise<V1SubjectAccessReviewStatus>;

async function ask(cluster: TaskReader, spec: V1SubjectAccessReviewSpec): Promise<V1SubjectAccessReviewStatus> {
  const { status } = await cluster.ask<{ status: V1SubjectAccessReviewStatus }>({
    what: `ask what ${spec.user} may do`,
    path: "/apis/authorization.k8s.io/v1/subjectaccessreviews",
    body: { apiVersion: "authorization.k8s.io/v1", kind: "SubjectAccessReview", spec },
  });
  return status;
}

/** Each API server takes a moment to learn of a new binding. */
async function askOnceBound(
  cluster: TaskReader,
  spec: V1SubjectAccessReviewSpec,
): Promise<V1SubjectAccessReviewStatus> {
  let answer: V1SubjectAccessReviewStatus | undefined;
  await pollUntil({ signal: cluster.settings.signal, pauseMs: PAUSE_MS, patience: { ms: PATIENCE_MS } }, async () => {
    answer = await ask(cluster, spec).catch(ignoring(403));
    return answer ? undefined : "the binding is not in force yet";
  });
  // One last attempt, whose refusal is the error to report.
  return answer ?? ask(cluster, spec);
}

async function ownName(cluster: TaskReader): Promise<string> {
  const { status } = await cluster.ask<V1SelfSubjectReview>({
    what: "ask for the name of the kubeconfig's user",
    path: "/apis/authentication.k8s.io/v1/selfsubjectreviews",
    body: { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview" },
  });
  return status?.userInfo?.username ?? "";
}

/** What a task that calls `withAccessReview` must declare. */
export function accessReviewEffects(cluster: ClusterName): Effect[] {
  const ref = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRoleBinding", name: ACCESS_REVIEW_BINDING };
  const detail = "lend the right to ask what others may do";
  return (["create", "delete"] as const).map((action) => ({ cluster, ref, action, detail, possible: true }));
}

/**
 * Runs `work` once the API server is known to answer the review. A user who may not make reviews is bound to
 * `system:auth-delegator` until `work` ends. The right to bind any role allows that.
 */
export async function withAccessReview(
  { read, write, warn }: TaskContext<unknown>,
  name: ClusterName,
  spec: V1SubjectAccessReviewSpec,
  work: (review: Review) => Promise<void>,
): Promise<void> {
  const cluster = read(name);
  if (await ask(cluster, spec).catch(ignoring(403))) return work(() => ask(cluster, spec));

  const user = await ownName(cluster);
  warn(`${cluster.label}: ${user} is bound to ${DELEGATOR.name} for a moment, to ask what ${spec.user} may do.`);
  const lent = await write(name).apply(binding({ name: ACCESS_REVIEW_BINDING }, DELEGATOR, [userSubject(user)]));
  try {
    await askOnceBound(cluster, spec);
    await work(() => askOnceBound(cluster, spec));
  } finally {
    // If the run is being stopped, the next run removes the binding.
    if (!cluster.settings.signal.aborted) await write(name).delete(lent);
  }
}
