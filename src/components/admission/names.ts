import { GARDEN_NAMESPACE } from "../../gardener-api/index.ts";
import { secretRef, type ObjectRef } from "../../kube/index.ts";

export const NAME = "admission";
export const NAMESPACE = GARDEN_NAMESPACE;
/** The installation of the part that runs next. */
export const CONTENTS = `${GARDEN_NAMESPACE}/garden-contents`;
export const PRIORITY_CLASS = "gardener-admission";
/** On each workload and pod, and on the namespace of an Extension that has pods. Its value is the Extension's name. */
export const POD_LABEL = "groundwork/admission";

/** The waves in the order in which they run, with their titles. */
export const WAVES = {
  charts: "Charts, namespaces and accounts",
  tokens: "Access to the garden",
  rights: "Rights, Services and files",
  pods: "Pods",
  webhooks: "Webhooks",
};

/** The namespace in the garden that owns the webhooks which the program registers. */
export function gardenNamespaceOf(extension: string): ObjectRef {
  return { apiVersion: "v1", kind: "Namespace", name: `extension-${extension}` };
}

/** The account with which the pods call a virtual garden. */
export function accountOf(extension: string): ObjectRef {
  return {
    apiVersion: "v1",
    kind: "ServiceAccount",
    namespace: "kube-system",
    name: `extension-admission-${extension}`,
  };
}

/** In the runtime cluster: the pods' kubeconfig and token. */
export function accessSecretOf(extension: string): ObjectRef {
  return secretRef(NAMESPACE, `extension-admission-${extension}-access`);
}

/** In the garden, and so in its backups: a pulled archive. */
export function archiveSecretOf(digest: string): ObjectRef {
  return secretRef(NAMESPACE, `groundwork-chart-${digest.replace(/^sha256:/, "").slice(0, 16)}`);
}

export const ARCHIVE_KEY = "chart.tgz";
