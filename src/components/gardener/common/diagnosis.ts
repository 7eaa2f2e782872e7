import type { V1Pod, V1Service } from "@kubernetes/client-node";
import {
  describeRef,
  ignoring,
  installationOf,
  isServing,
  labelSelector,
  refOf,
  type ClusterReader,
  type Live,
  type ObjectRef,
} from "../../../kube/index.ts";
import type { Examination, Verdict } from "../../../operation/index.ts";
import { NAMESPACE, namespacedRef, runtimeRef } from "./names.ts";

/**
 * The Service that a pod reaches at this address. Undefined if the runtime cluster has no such Service, or we may not
 * read it.
 */
export async function serviceAt(runtime: ClusterReader, address: string): Promise<Live<V1Service> | undefined> {
  const [, name, namespace = NAMESPACE] =
    /^(?:\w+:\/\/)?([a-z][\w-]*)(?:\.([\w-]+)(?:\.svc[\w.-]*)?)?(?::\d+)?(?:\/|$)/.exec(address) ?? [];
  if (!name) return undefined;
  return runtime.get<V1Service>({ apiVersion: "v1", kind: "Service", namespace, name }).catch(ignoring(403));
}

/** Undefined if the Service has no selector. */
export async function podsBehind(
  runtime: ClusterReader,
  { metadata, spec }: Live<V1Service>,
): Promise<Live<V1Pod>[] | undefined> {
  if (Object.keys(spec?.selector ?? {}).length === 0) return undefined;
  const query = { namespace: metadata.namespace, labelSelector: labelSelector(spec?.selector ?? {}) };
  return runtime.list<V1Pod>({ apiVersion: "v1", kind: "Pod", ...query }).catch(ignoring(403));
}

/** Gives a verdict only if the Service has no ready pod. */
export async function checkServicePods(
  runtime: ClusterReader,
  service: Live<V1Service> | undefined,
  remedy: string,
): Promise<Verdict[]> {
  const pods = service && (await podsBehind(runtime, service));
  if (!service || !pods || pods.some(isServing)) return [];
  const detail = pods.length === 0 ? "it selects no pod" : "none of its pods is ready";
  return [{ subject: describeRef(refOf(service)), state: "broken", detail, remedy }];
}

export const isBroken = (verdicts: readonly Verdict[]): boolean => verdicts.some(({ state }) => state === "broken");

/** Goes by the inventory or, if the state is lost, by the object's marks. */
export async function isDeployedByUs({ isListed, cluster }: Examination, ref: ObjectRef): Promise<boolean> {
  const live = isListed(ref) || (await cluster("runtime").get(ref).catch(ignoring(403)));
  return live === true || (live !== undefined && installationOf(live) !== undefined);
}

/** Checks a workload, and the Service of the same name. */
export async function checkServer({ checkWorkload, cluster }: Examination, ref: ObjectRef): Promise<Verdict[]> {
  const verdicts = await checkWorkload(runtimeRef(ref));
  if (isBroken(verdicts)) return verdicts;
  const place = namespacedRef("v1", "Service", ref.name);
  const remedy = "Run reconcile to repair it.";
  const service = await cluster("runtime").get<V1Service>(place);
  if (!service)
    return [...verdicts, { subject: describeRef(place), state: "broken", detail: "it does not exist", remedy }];
  return [...verdicts, ...(await checkServicePods(cluster("runtime"), service, remedy))];
}
