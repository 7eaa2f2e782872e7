import type { V1NetworkPolicy } from "@kubernetes/client-node";
import type { Live } from "./objects.ts";
import { selects } from "./selector.ts";

export const NETWORK_POLICY = { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy" };

/** Whether any of the policies allows some traffic for a pod with these labels. */
export function isAdmitted(policies: readonly Live<V1NetworkPolicy>[], labels: Record<string, string>): boolean {
  return policies.some(({ spec }) => {
    const { ingress = [], egress = [], podSelector = {} } = spec ?? {};
    return ingress.length + egress.length > 0 && selects(podSelector, labels);
  });
}
