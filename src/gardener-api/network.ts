// The labels and annotations from which a Seed's gardener-resource-manager writes NetworkPolicies. For each Service
// it writes a pair of policies for the pods that have a matching label, one for egress and one for ingress.
import type { V1LabelSelector } from "@kubernetes/client-node";
import type { Live } from "../kube/index.ts";
import { GARDEN_ROLE_LABEL } from "./names.ts";

const PREFIX = "networking.resources.gardener.cloud";

/** The labels of a pod that may connect to these targets. A target is `<service>-tcp-<target port>`, or an alias. */
export function accessLabels(...targets: string[]): Record<string, string> {
  return Object.fromEntries(targets.map((target) => [`${PREFIX}/to-${target}`, "allowed"]));
}

/** For an API server: it may call the webhooks in its own namespace, and those in the namespaces of extensions. */
export const WEBHOOK_CALLER_LABELS = accessLabels("all-webhook-targets", "extensions-all-webhook-targets");

/** The annotation of a Service that opens a port of its pods to the pods that have the label for `alias`. */
export function aliasAnnotation(alias: string, port: number): Record<string, string> {
  return { [`${PREFIX}/from-${alias}-allowed-ports`]: JSON.stringify([{ port, protocol: "TCP" }]) };
}

/** A gardenlet gives the second label to extensions only under gardener-operator. Users give it to other namespaces. */
const GARDEN_CLIENT_NAMESPACES: V1LabelSelector[] = [
  { matchLabels: { [GARDEN_ROLE_LABEL]: "extension" } },
  { matchLabels: { "networking.gardener.cloud/access-target-apiserver": "allowed" } },
];

/** The annotation of a Service that pods in the namespaces of the garden's clients may ask for, too. */
export const GARDEN_CLIENTS_ANNOTATION = {
  [`${PREFIX}/namespace-selectors`]: JSON.stringify(GARDEN_CLIENT_NAMESPACES),
};

/** Whether the resource manager has written this policy. Such a policy allows just one flow. */
export function isServicePolicy({ metadata }: Pick<Live, "metadata">): boolean {
  return metadata.labels?.[`${PREFIX}/service-name`] !== undefined;
}
