// An object from `kubectl get -o yaml` has fields that are valid only in the cluster that it came from.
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
  // Owner references name the owners by UID. The garbage collector deletes an object whose owners it cannot find.
  "ownerReferences",
];
const TOOLS_ANNOTATIONS =
  /^(groundwork\/|kubectl\.kubernetes\.io\/last-applied|deployment\.kubernetes\.io\/revision|deprecated\.daemonset\.)/;

const annotation = (key: string): Path => ["metadata", "annotations", key];
const ACCOUNT_UID = annotation("kubernetes.io/service-account.uid");

/** By API group and kind: further fields that the cluster has filled in. */
const CLUSTER_SPECIFIC_FIELDS: Record<string, (object: GardenObject) => Path[]> = {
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

/** The object without its status, and without the fields that are valid only in one particular cluster. */
export function withoutServerFields(object: GardenObject): GardenObject {
  const annotations = Object.keys(object.metadata?.annotations ?? {});
  const paths = [
    ["status"],
    ...SERVER_METADATA.map((field) => ["metadata", field]),
    ...annotations.filter((key) => TOOLS_ANNOTATIONS.test(key)).map(annotation),
    ...(CLUSTER_SPECIFIC_FIELDS[`${groupOf(object.apiVersion)}/${object.kind}`]?.(object) ?? []),
  ];
  const rest = paths.reduce((left, path) => withValueAt(left, path, undefined), object);
  const hasAnnotations = Object.keys(rest.metadata?.annotations ?? {}).length > 0;
  return hasAnnotations ? rest : withValueAt(rest, ["metadata", "annotations"], undefined);
}
