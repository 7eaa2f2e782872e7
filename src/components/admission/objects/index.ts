// The objects that Groundwork puts beside those of the charts.
import type { V1PriorityClass } from "@kubernetes/client-node";
import { archiveDigest } from "../../../charts/index.ts";
import { certificatesIn, keyFingerprint, kubeconfigText } from "../../../credentials/index.ts";
import { hostsShoots, type GardenAccessNow } from "../../../gardener-api/index.ts";
import type { KubeObject, Manifest } from "../../../kube/index.ts";
import { CONTROL_PLANE_PODS, openPolicy, secret, type Secret } from "../../../manifests/index.ts";
import { inRuntime, type Desired } from "../../../operation/index.ts";
import { fingerprint } from "../../../pki/index.ts";
import { accessSecretOf, ARCHIVE_KEY, archiveSecretOf, NAMESPACE, POD_LABEL, PRIORITY_CLASS } from "../names.ts";
import type { Settings } from "../settings.ts";
import { ACCESS_FOLDER, type Access } from "./pods.ts";

/** As high as the control plane's. It is a class of its own, because a roll-out replaces the class for a moment. */
export function priorityClass(): Desired {
  const object: Manifest<V1PriorityClass> = {
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: { name: PRIORITY_CLASS },
    value: 1_000_000_000,
    description: "Keeps other pods from displacing the admission of Gardener's extensions.",
  };
  return inRuntime(object, { outranksTenants: hostsShoots });
}

/** Lets the pods pass a gardenlet's `deny-all`. Their callers are known only if Groundwork deploys the garden. */
export function networkPolicy({ virtualGarden }: Settings): KubeObject {
  const pods = { matchExpressions: [{ key: POD_LABEL, operator: "Exists" }] };
  const policy = openPolicy({ namespace: NAMESPACE, name: "gardener-admission" }, pods);
  const ingress = [{ from: [{ podSelector: CONTROL_PLANE_PODS }] }];
  return virtualGarden?.isDeployed ? ({ ...policy, spec: { ...policy.spec, ingress } } as KubeObject) : policy;
}

export function archiveSecret(archive: Buffer): Secret {
  const { namespace, name } = archiveSecretOf(archiveDigest(archive));
  return { ...secret({ namespace, name }, {}), data: { [ARCHIVE_KEY]: archive.toString("base64") } };
}

export function accessOf(extension: string, { address, signer }: GardenAccessNow, token: string): Access {
  const { namespace, name } = accessSecretOf(extension);
  const kubeconfig = kubeconfigText({ name: "garden", ...address, user: { tokenFile: `${ACCESS_FOLDER}/token` } });
  const authorities = certificatesIn(address.ca).map(({ pem }) => fingerprint(pem));
  return {
    secret: secret({ namespace, name }, { kubeconfig, token }),
    fingerprints: signer ? [...authorities, keyFingerprint(signer)] : authorities,
  };
}
