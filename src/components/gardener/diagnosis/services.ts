import type { V1Pod, V1Service } from "@kubernetes/client-node";
import { describeRef, ignoring, isServing, labelSelector, refOf } from "../../../kube/index.ts";
import type { ClusterReader, Live } from "../../../kube/index.ts";
import type { Verdict } from "../../../operation/index.ts";
import { NAMESPACE } from "../names.ts";

/** The Service that a program's pod reaches under this address, if it is one of the runtime cluster and may be read. */
export async function serviceAt(runtime: ClusterReader, address: string): Promise<Live<V1Service> | undefined> {
  const [, name, namespace = NAMESPACE] =
    /^(?:\w+:\/\/)?([a-z][\w-]*)(?:\.([\w-]+)(?:\.svc[\w.-]*)?)?(?::\d+)?(?:\/|$)/.exec(address) ?? [];
  if (!name) return undefined;
  return runtime.get<V1Service>({ apiVersion: "v1", kind: "Service", namespace, name }).catch(ignoring(403));
}

/** Undefined if it has no selector. */
export async function podsBehind(
  runtime: ClusterReader,
  { metadata, spec }: Live<V1Service>,
): Promise<Live<V1Pod>[] | undefined> {
  if (Object.keys(spec?.selector ?? {}).length === 0) return undefined;
  const query = { namespace: metadata.namespace, labelSelector: labelSelector(spec?.selector ?? {}) };
  return runtime.list<V1Pod>({ apiVersion: "v1", kind: "Pod", ...query }).catch(ignoring(403));
}

/** Says only what is wrong. */
export async function checkBehind(
  runtime: ClusterReader,
  service: Live<V1Service> | undefined,
  remedy: string,
): Promise<Verdict[]> {
  const pods = service && (await podsBehind(runtime, service));
  if (!service || !pods || pods.some(isServing)) return [];
  const detail = pods.length === 0 ? "it selects no pod" : "none of its pods is ready";
  return [{ subject: describeRef(refOf(service)), state: "broken", detail, remedy }];
}
