import type { V1Affinity, V1PodAffinityTerm, V1PodSpec } from "@kubernetes/client-node";
import type { FieldPath, Findings } from "../findings.ts";
import { checkRequirements, checkSelector } from "./selectors.ts";

type Placement = Pick<V1PodSpec, "tolerations" | "topologySpreadConstraints" | "affinity">;

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

/** Kubernetes' rules for where pods may go, beyond those in the schema. */
export function checkPlacement(given: Placement, path: FieldPath, findings: Findings): void {
  const { tolerations = [], topologySpreadConstraints: constraints = [], affinity = {} } = given;
  for (const [index, { key, operator, value, effect, tolerationSeconds }] of tolerations.entries()) {
    const at = [...path, "tolerations", index];
    if (operator === "Exists" ? value : !key) findings.error(at, "needs a key, or the operator Exists and no value");
    if (tolerationSeconds !== undefined && effect !== "NoExecute") {
      findings.error([...at, "effect"], "must be NoExecute with tolerationSeconds");
    }
  }
  const kinds = constraints.map(({ topologyKey, whenUnsatisfiable }) => `${topologyKey} ${whenUnsatisfiable}`);
  for (const [index, { labelSelector, minDomains, whenUnsatisfiable }] of constraints.entries()) {
    const at = [...path, "topologySpreadConstraints", index];
    checkSelector(labelSelector, [...at, "labelSelector"], findings);
    if (kinds.indexOf(kinds[index] ?? "") < index) findings.error([...at, "topologyKey"], "is used twice");
    if (minDomains !== undefined && whenUnsatisfiable !== "DoNotSchedule") {
      findings.error([...at, "whenUnsatisfiable"], "must be DoNotSchedule with minDomains");
    }
  }
  checkAffinity(affinity, [...path, "affinity"], findings);
}

function checkAffinity({ nodeAffinity = {}, ...pods }: V1Affinity, path: FieldPath, findings: Findings): void {
  const node = [...path, "nodeAffinity"];
  nodeAffinity[REQUIRED]?.nodeSelectorTerms.forEach(({ matchExpressions }, index) =>
    checkRequirements(matchExpressions, [...node, REQUIRED, "nodeSelectorTerms", index], findings),
  );
  nodeAffinity[PREFERRED]?.forEach(({ preference }, index) =>
    checkRequirements(preference.matchExpressions, [...node, PREFERRED, index, "preference"], findings),
  );
  const checkTerm = (term: V1PodAffinityTerm, at: FieldPath) => {
    for (const field of ["labelSelector", "namespaceSelector"] as const)
      checkSelector(term[field], [...at, field], findings);
  };
  for (const [side, rules] of Object.entries(pods)) {
    rules[REQUIRED]?.forEach((term, index) => checkTerm(term, [...path, side, REQUIRED, index]));
    rules[PREFERRED]?.forEach(({ podAffinityTerm }, index) =>
      checkTerm(podAffinityTerm, [...path, side, PREFERRED, index, "podAffinityTerm"]),
    );
  }
}
