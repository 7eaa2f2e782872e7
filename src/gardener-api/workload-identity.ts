// Without an issuer, Gardener's API server accepts a WorkloadIdentity but gives out no token for it.
import type { V1ConfigMap } from "@kubernetes/client-node";
import { parseYaml, valueAt } from "../imports/index.ts";
import { configMapRef, type ClusterReader } from "../kube/index.ts";
import { GARDENER_INFO } from "./names.ts";

/** The field of the control plane's imports. */
export const ISSUER_FIELD = ["gardenerAPIServer", "componentConfiguration", "workloadIdentity", "issuer"];

/** Completes a sentence about a field that is, or refers to, a WorkloadIdentity. */
export const NEEDS_ISSUER =
  "needs a workload-identity issuer, and the garden has none, so no token would be issued. " +
  `Set ${ISSUER_FIELD.join(".")} for the control plane, or use a Secret`;

/** Whether the garden announces an issuer. Undefined if it announces nothing about its API server. */
export async function announcesIssuer(garden: ClusterReader): Promise<boolean | undefined> {
  const { namespace, name, key } = GARDENER_INFO;
  const text = (await garden.get<V1ConfigMap>(configMapRef(namespace, name)))?.data?.[key];
  return text === undefined ? undefined : Boolean(valueAt(parseYaml(text), ["workloadIdentityIssuerURL"]));
}

/**
 * Whether the garden is known to have no issuer when a later part of a landscape is applied. In a `forecast`, the
 * control plane has not made its changes yet, so an issuer in its imports counts too.
 */
export async function lacksIssuer(
  garden: ClusterReader,
  { forecast, isImported }: { forecast: boolean; isImported: boolean | undefined },
): Promise<boolean> {
  if (forecast && isImported) return false;
  // An adopted garden may have an issuer that the imports do not name.
  const announced = await announcesIssuer(garden);
  return announced === undefined ? isImported === false : !announced;
}
