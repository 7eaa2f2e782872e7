import type { V1Pod, V1Secret } from "@kubernetes/client-node";
import { ignoring } from "../../kube/errors.ts";
import { readinessRule } from "../../kube/kinds.ts";
import { describeRef, secretRef, type Live } from "../../kube/objects.ts";
import { troublesOf } from "../../kube/workloads/diagnose.ts";
import { Inspector } from "../../kube/workloads/inspector.ts";
import { filesOf } from "../../kube/workloads/pod-files.ts";
import { isServing, podsOf, type Workload } from "../../kube/workloads/pods.ts";
import { ownsPod } from "../../kube/workloads/revision.ts";
import type { ClusterRef } from "../model/plan.ts";
import type { Session } from "../session/session.ts";
import { explain } from "../waiting/explanation.ts";
import { expiredIn } from "./expiry.ts";
import type { Verdict } from "../model/diagnosis.ts";

type Judged = Omit<Verdict, "subject">;

async function expiredFiles(session: Session, { cluster, ref }: ClusterRef, workload: Workload): Promise<Verdict[]> {
  const names = [...new Set(filesOf(workload.spec?.template.spec, "Secret"))];
  // A missing right to read Secrets is reported once, elsewhere.
  const read = (name: string) =>
    session
      .cluster(cluster)
      .get<V1Secret>(secretRef(ref.namespace ?? "", name))
      .catch(ignoring(403));
  return (await Promise.all(names.map(read))).flatMap((secret) => expiredIn(secret, session.now()));
}

/** Judges a workload by its pods, because its own status lags behind them. */
async function judge(session: Session, { cluster, ref }: ClusterRef, workload: Workload): Promise<Judged> {
  const wanted = workload.spec?.replicas ?? 1;
  if (wanted === 0) return { state: "broken", detail: "it is scaled to 0", remedy: "Run reconcile to start it again." };
  const pods = (await session.cluster(cluster).list<V1Pod>(podsOf(workload))) ?? [];
  const serving = pods.filter((pod) => ownsPod(workload, pod) && isServing(pod)).length;
  const count = `${serving} of ${wanted} pods are ready`;
  const [trouble] = troublesOf(await new Inspector(session.cluster(cluster)).gather(workload, pods));
  const readiness = readinessRule(ref)?.(workload as Live);
  if (serving >= wanted && !trouble && readiness?.state !== "failed") return { state: "ok", detail: count };

  const state = serving === 0 ? "broken" : "degraded";
  const look = `Wait a moment. If it stays so, see kubectl -n ${ref.namespace} describe ${ref.kind.toLowerCase()} ${ref.name}.`;
  if (!trouble) {
    const reason = readiness?.state === "failed" ? `; ${readiness.reason}` : "";
    return { state, detail: count + reason, remedy: look };
  }
  const { summary, log, remedy = look } = await explain(session, cluster, trouble);
  return { state, detail: `${count}; ${summary}`, log, remedy };
}

export async function checkWorkload(session: Session, target: ClusterRef): Promise<Verdict[]> {
  const subject = describeRef(target.ref);
  const workload = await session.cluster(target.cluster).get<Workload>(target.ref);
  if (!workload) {
    const remedy = "Run reconcile to create it, unless the kubeconfig leads to the wrong cluster.";
    return [{ subject, state: "broken", detail: "it does not exist", remedy }];
  }
  const [expired, judged] = await Promise.all([
    expiredFiles(session, target, workload),
    judge(session, target, workload),
  ]);
  return [...expired, { subject, ...judged }];
}
