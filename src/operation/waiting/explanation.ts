import { scopeOf } from "../../kube/abort.ts";
import type { Cluster } from "../../kube/cluster.ts";
import { secretRef } from "../../kube/objects.ts";
import { causeIn } from "../../kube/workloads/log-cause.ts";
import { outputOf } from "../../kube/workloads/logs.ts";
import { filesOf } from "../../kube/workloads/pod-files.ts";
import { describeTrouble, type Trouble } from "../../kube/workloads/trouble.ts";
import type { ClusterName } from "../model/plan.ts";
import type { Session } from "../session/session.ts";
import { remedyFor } from "./remedy.ts";

export interface Explanation {
  summary: string;
  /** The lines of the container's log that hold the cause, masked. */
  log: string[];
  remedy: string | undefined;
}

const HAS_RUN: Trouble["kind"][] = ["crash", "probe", "unready"];
/** The time allowed for reading a log. After the run's deadline, only the shorter time applies. */
const SHORTEST_READ_MS = 3_000;
const LONGEST_READ_MS = 15_000;

/**
 * A pod may print a Secret that only the pod reads, such as one of the user's volumes. False if such a Secret cannot be
 * read.
 */
async function learnSecrets(session: Session, cluster: Cluster, { pod }: Trouble): Promise<boolean> {
  const reads = [...new Set(filesOf(pod?.spec, "Secret"))].map(async (name) => {
    const secret = await cluster.get(secretRef(pod?.metadata.namespace ?? "", name));
    if (secret) session.redactor.addObject(secret);
  });
  return (await Promise.allSettled(reads)).every(({ status }) => status === "fulfilled");
}

async function readCause(
  session: Session,
  cluster: Cluster,
  trouble: Trouble,
): Promise<{ log: string[]; gap?: string }> {
  const { kind, pod, container } = trouble;
  if (!pod || !container || !HAS_RUN.includes(kind)) return { log: [] };
  const [output, maskable] = await Promise.all([
    outputOf(cluster, pod, container),
    learnSecrets(session, cluster, trouble),
  ]);
  if (!maskable) return { log: [], gap: "its log is left out, since the pod's Secrets could not be read to mask them" };
  const log = causeIn(output.text, kind === "crash", session.redactor.masker());
  return { log, ...(output.denied && log.length === 0 && { gap: "its log needs the right to get pods/log" }) };
}

/** Explains a pod's trouble, with the cause from the container's log. It never fails. */
export async function explain(session: Session, where: ClusterName, trouble: Trouble): Promise<Explanation> {
  // The run's own signal may have fired already.
  const scope = scopeOf(session.signal.aborted ? undefined : session.signal);
  scope.abortAfter(session.signal.aborted ? SHORTEST_READ_MS : LONGEST_READ_MS, () => new Error("no log"));
  const cluster = session.cluster(where).with({ signal: scope.signal, onRetry: () => {} });
  const { log, gap } = await readCause(session, cluster, trouble).finally(() => scope.end());
  const summary = describeTrouble({ ...trouble, reason: session.redactor.redact(trouble.reason) });
  const remedy = remedyFor(trouble, log, session.component.advice?.withoutFixedUser);
  return { summary: gap ? `${summary} (${gap})` : summary, log, remedy };
}

export function formatExplanation({ summary, log, remedy }: Explanation): string {
  return [summary, ...log.map((line) => `  | ${line}`), ...(remedy ? [remedy] : [])].join("\n");
}
