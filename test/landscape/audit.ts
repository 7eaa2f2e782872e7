// The audit log of a deployed garden with one kube-apiserver pod. The imports must set an audit policy.
import { logOf } from "../node/bed/index.ts";
import { livePods } from "../node/scenario.ts";

export async function auditEvents() {
  const [pod] = await livePods("garden", "component=kube-apiserver");
  return (await logOf(pod))
    .split("\n")
    .filter((line) => line.startsWith('{"kind":"Event"'))
    .map((line) => JSON.parse(line));
}

/** Each kind of request that was forbidden, as `verb resource`. */
export function refusalsIn(events) {
  const refused = events.filter(({ responseStatus }) => responseStatus?.code === 403);
  return [...new Set(refused.map(({ verb, objectRef, requestURI }) => `${verb} ${objectRef?.resource ?? requestURI}`))];
}
