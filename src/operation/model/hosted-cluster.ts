import type { V1ConfigMap } from "@kubernetes/client-node";
import type { ClusterRole } from "../../imports/format.ts";
import type { ClusterReader } from "../../kube/reader.ts";
import type { ObserveContext } from "./component.ts";
import { attempt, isSignedBy } from "../../pki/index.ts";
import { configMapRef } from "../../kube/objects.ts";

export const HOSTED_CLUSTER: ClusterRole = { path: ["hostedCluster"], label: "hosted cluster", kind: "hosted" };

/** Only for a component whose imports use a hosted cluster. */
export function hostedCluster({
  clusters: { second: hosted },
}: Pick<ObserveContext<unknown>, "clusters">): ClusterReader {
  if (!hosted) throw new Error(`the ${HOSTED_CLUSTER.label} is not connected`);
  return hosted;
}

/** The CAs that the API server says it accepts client certificates from. Undefined if it does not say. */
export async function readClientCAs(cluster: ClusterReader): Promise<string | undefined> {
  const published = await cluster.get<V1ConfigMap>(configMapRef("kube-system", "extension-apiserver-authentication"));
  return published?.data?.["client-ca-file"];
}

/** Whether this is a bundle of CAs that neither holds nor has signed any of our certificates. */
export function trustsNoneOf(bundle: string | undefined, ours: readonly (string | undefined)[]): boolean {
  const certificates = ours.filter((crt) => crt !== undefined);
  const foreign = (crt: string): boolean => attempt(() => isSignedBy(crt, bundle ?? "")) === false;
  return Boolean(bundle) && certificates.length > 0 && certificates.every(foreign);
}

/** An id of the cluster that does not depend on the address at which it is reached. */
export async function readClusterUid(cluster: ClusterReader): Promise<string | undefined> {
  return (await cluster.get({ apiVersion: "v1", kind: "Namespace", name: "kube-system" }))?.metadata.uid;
}

/** The URL's host as a certificate or `NO_PROXY` writes it: an IPv6 address has no brackets. */
export function hostOf(url: string): string {
  return new URL(url).hostname.replace(/^\[|\]$/g, "");
}
