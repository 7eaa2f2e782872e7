import { formatFinding, Findings } from "../../../src/imports/findings.ts";
import { refKey, refOf } from "../../../src/kube/index.ts";

function hasFields(object, selector = "") {
  const [path, value] = selector.split("=");
  return !path || path.split(".").reduce((inner, step) => inner?.[step], object) === value;
}

/** What a part observes with, where a list of objects stands in for the garden. */
export function contextWith(objects, more = {}) {
  const garden = {
    label: "garden",
    get: async (ref) => objects.find((object) => refKey(refOf(object)) === refKey(ref)),
    list: async ({ kind, fieldSelector }) =>
      objects.filter((one) => one.kind === kind && hasFields(one, fieldSelector)),
  };
  const findings = new Findings();
  const reported = (level) => findings[level].map(formatFinding);
  return { clusters: { garden }, cluster: () => garden, forecast: false, findings, reported, ...more };
}
