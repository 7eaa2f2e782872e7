// As `kubectl get -o yaml` prints it, an object has fields that hold only in the cluster from which it came.
import type { GardenObject } from "../../../../schemas/garden-contents/types.ts";
import { valueAt } from "../../../imports/index.ts";
import { groupOf, withValueAt } from "../../../kube/index.ts";
import { CREATED_BY_PROJECT, PROJECT_UID } from "../names.ts";

type Path = readonly string[];

const SERVER_METADATA = [
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
  "managedFields",
  "finalizers",
  "selfLink",
  // They name their owners by UID. The garbage collector deletes an object whose owners it cannot find.
  "ownerReferences",
];
const TOOLS_ANNOTATIONS = /^(groundwork\/|kubectl\.kubernetes\.io\/last-applied)/;

const annotation = (key: string): Path => ["metadata", "annotations", key];
const ACCOUNT_UID = annotation("kubernetes.io/service-account.uid");

/** By API group and kind: the further fields that a cluster has filled in. */
const IDENTITIES: Record<string, (object: GardenObject) => Path[]> = {
  "/Namespace": () => [annotation(PROJECT_UID), annotation(CREATED_BY_PROJECT), ["spec"]],
  // Kubernetes deletes the token of an account that has another UID.
  "/Secret": (secret) =>
    valueAt(secret, ACCOUNT_UID) === undefined
      ? []
      : [ACCOUNT_UID, ...["token", "ca.crt", "namespace"].map((key) => ["data", key])],
  // An address in an object without a UID is the user's own choice.
  "/Service": (service) =>
    valueAt(service, ["metadata", "uid"]) === undefined || valueAt(service, ["spec", "clusterIP"]) === "None"
      ? []
      : ["clusterIP", "clusterIPs"].map((field) => ["spec", field]),
  // A volume whose claim has another UID counts as released, and may be deleted.
  "/PersistentVolume": () => ["uid", "resourceVersion"].map((field) => ["spec", "claimRef", field]),
  "core.gardener.cloud/Project": () => [["spec", "createdBy"]],
};

/** The object without its status, and without all that identifies it or others in one particular cluster. */
export function withoutServerFields(object: GardenObject): GardenObject {
  const annotations = Object.keys(object.metadata?.annotations ?? {});
  const paths = [
    ["status"],
    ...SERVER_METADATA.map((field) => ["metadata", field]),
    ...annotations.filter((key) => TOOLS_ANNOTATIONS.test(key)).map(annotation),
    ...(IDENTITIES[`${groupOf(object.apiVersion)}/${object.kind}`]?.(object) ?? []),
  ];
  const rest = paths.reduce((left, path) => withValueAt(left, path, undefined), object);
  const hasAnnotations = Object.keys(rest.metadata?.annotations ?? {}).length > 0;
  return hasAnnotations ? rest : withValueAt(rest, ["metadata", "annotations"], undefined);
}
