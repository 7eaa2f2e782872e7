// A stand-in for the API server: its paths, verbs and preconditions. It validates no field, and allows everyone everything.
import { knownKind, regularPlural } from "../../../../src/kube/kinds.ts";
import { applied, mergePatch, updated } from "./managed-fields.ts";
import { timestamp } from "./storage.ts";

export const CORE = "core.gardener.cloud/v1beta1";
export const DELETION_CONFIRMED = "confirmation.gardener.cloud/deletion";

/** By API version. A kind with a star has no namespace. */
const BUILT_IN = {
  v1: "ConfigMap Event Namespace* PersistentVolumeClaim Pod Secret Service ServiceAccount",
  "apps/v1": "Deployment StatefulSet",
  "batch/v1": "CronJob Job",
  "policy/v1": "PodDisruptionBudget",
  "admissionregistration.k8s.io/v1":
    "MutatingWebhookConfiguration* ValidatingAdmissionPolicy* ValidatingAdmissionPolicyBinding* ValidatingWebhookConfiguration*",
  "apiextensions.k8s.io/v1": "CustomResourceDefinition*",
  "apiregistration.k8s.io/v1": "APIService*",
  "coordination.k8s.io/v1": "Lease",
  "networking.k8s.io/v1": "NetworkPolicy",
  "rbac.authorization.k8s.io/v1": "ClusterRole* ClusterRoleBinding* Role RoleBinding",
  "scheduling.k8s.io/v1": "PriorityClass*",
};
/** Served while Gardener's core API is registered. */
const GARDENER = {
  [CORE]: "CloudProfile* Project* Seed* Shoot",
};
const VERBS = ["create", "delete", "get", "list", "patch", "update", "watch"];

function resourceTable(kinds) {
  const resource = (apiVersion, word) => {
    const kind = word.replace("*", "");
    const name = knownKind({ apiVersion, kind })?.plural ?? regularPlural(kind);
    return { name, kind, namespaced: kind === word, verbs: VERBS };
  };
  return new Map(
    Object.entries(kinds).map(([version, words]) => [version, words.split(" ").map((word) => resource(version, word))]),
  );
}
const builtIn = resourceTable(BUILT_IN);
const gardener = resourceTable(GARDENER);

export const servesGardener = (storage) =>
  storage.get("APIService", undefined, "v1beta1.core.gardener.cloud") !== undefined;

function customResources(storage) {
  return new Map(
    storage.list("CustomResourceDefinition").map(({ spec: { group, versions, names, scope } }) => {
      const resource = { name: names.plural, kind: names.kind, namespaced: scope === "Namespaced", verbs: VERBS };
      return [`${group}/${versions[0].name}`, [resource]];
    }),
  );
}

function resourcesOf(storage, apiVersion) {
  if (apiVersion?.includes(".gardener.cloud/"))
    return servesGardener(storage) ? (gardener.get(apiVersion) ?? []) : undefined;
  return builtIn.get(apiVersion) ?? customResources(storage).get(apiVersion);
}

function groupsOf(storage) {
  const served = [
    ...builtIn.keys(),
    ...(servesGardener(storage) ? gardener.keys() : []),
    ...customResources(storage).keys(),
  ];
  const groups = new Map();
  for (const groupVersion of served.filter((one) => one !== "v1")) {
    const [name, version] = groupVersion.split("/");
    if (!groups.has(name)) groups.set(name, { name, versions: [], preferredVersion: { groupVersion, version } });
    groups.get(name).versions.push({ groupVersion, version });
  }
  return [...groups.values()];
}

const ok = (body) => ({ status: 200, body });
const refusal = (status, message) => ({ status, body: { kind: "Status", message } });
const NOT_FOUND = refusal(404, "not found");
const CONFLICT = refusal(409, "the object has been modified");

/** Equality, existence and `in`, which is all that the product asks for. */
function matches(selector, valueOf) {
  return (selector?.split(/,(?![^(]*\))/) ?? []).every((term) => {
    const [, name, values] = /^(.+) in \((.*)\)$/.exec(term) ?? [];
    if (name) return values.split(",").includes(valueOf(name));
    const [, absent, key, unequal, value] = /^(!?)([^!=]+)(?:(!?)==?(.*))?$/.exec(term);
    if (value === undefined) return (valueOf(key) === undefined) === Boolean(absent);
    return (valueOf(key) === value) !== Boolean(unequal);
  });
}

function list(storage, { kind, namespace }, query) {
  const isSelected = (object) =>
    matches(query.get("labelSelector"), (key) => object.metadata.labels?.[key]) &&
    matches(query.get("fieldSelector"), (path) => path.split(".").reduce((value, step) => value?.[step], object));
  return ok({ metadata: { resourceVersion: "1" }, items: storage.list(kind, namespace).filter(isSelected) });
}

function remove(storage, live, { preconditions = {} }, { isDryRun, by }) {
  if (Object.entries(preconditions).some(([key, value]) => live.metadata[key] !== value)) return CONFLICT;
  if (live.kind === "Project" && live.metadata.annotations?.[DELETION_CONFIRMED] !== "true") {
    return refusal(403, `must have a "${DELETION_CONFIRMED}" annotation to delete`);
  }
  return ok((isDryRun ? undefined : storage.delete(live, by)) ?? { kind: "Status" });
}

function write(storage, { method, headers, body }, { live, namespace, subresource }, { isDryRun, by }) {
  const isApply = headers["content-type"] === "application/apply-patch+yaml";
  if (method === "POST" && live) return refusal(409, "already exists");
  if (method !== "POST" && !isApply && !live) return NOT_FOUND;
  if (!live && namespace && !storage.get("Namespace", undefined, namespace)) {
    return refusal(404, `namespaces "${namespace}" not found`);
  }
  const differs = (key) => body.metadata?.[key] !== undefined && body.metadata[key] !== live.metadata[key];
  if (live && (differs("resourceVersion") || differs("uid"))) return CONFLICT;

  const writer = { manager: by, time: timestamp() };
  const sent = method === "PATCH" && !isApply ? mergePatch(live, body) : body;
  const next = isApply ? applied(live, sent, writer) : sent.kind === "Lease" ? sent : updated(live, sent, writer);
  // The server gives a Job its selector.
  if (next.kind === "Job") next.spec = { selector: { matchLabels: { "job-name": next.metadata.name } }, ...next.spec };
  const object = { ...next, status: subresource ? sent.status : live?.status };
  return ok(isDryRun ? object : storage.put(object, by));
}

function logOf(pod, container) {
  const { state, lastState } = pod.status.containerStatuses?.find(({ name }) => name === container) ?? {};
  return (state?.terminated ?? lastState?.terminated)?.message ?? "";
}

const PATH = /^\/apis?\/(v1|[^/]+\/[^/]+)(?:\/namespaces\/([^/]+)(?=\/))?(?:\/([^/]+))?(?:\/([^/]+))?(?:\/([^/]+))?$/;

/** Gives `{ status, body }`. */
export function answer(storage, request) {
  const [path, search] = request.path.split("?");
  if (path === "/version") return ok({ gitVersion: "v1.34.0" });
  if (path === "/readyz") return ok("ok");
  if (path === "/apis") return ok({ groups: groupsOf(storage) });
  if (path.endsWith("/selfsubjectaccessreviews")) return ok({ status: { allowed: true } });
  const [, apiVersion, namespace, plural, encodedName, subresource] = PATH.exec(path) ?? [];
  const resources = resourcesOf(storage, apiVersion);
  if (!plural) return resources ? ok({ groupVersion: apiVersion, resources }) : NOT_FOUND;
  const { kind } = resources?.find(({ name }) => name === plural) ?? {};
  if (!kind) return NOT_FOUND;

  const { method, headers } = request;
  const body = request.body && JSON.parse(request.body);
  const name = encodedName ? decodeURIComponent(encodedName) : body?.metadata.name;
  const live = name && storage.get(kind, namespace, name);
  if (method === "GET" && name && !(live && subresource === "log")) return live ? ok(live) : NOT_FOUND;
  const query = new URLSearchParams(search);
  if (subresource === "log") return ok(logOf(live, query.get("container")));
  // Every watch has expired, so that the client lists again.
  if (method === "GET") return query.has("watch") ? refusal(410, "expired") : list(storage, { kind, namespace }, query);
  const options = { isDryRun: query.has("dryRun") || body?.dryRun !== undefined, by: "groundwork" };
  if (method === "DELETE") return live ? remove(storage, live, body, options) : NOT_FOUND;
  return write(storage, { method, headers, body }, { live, namespace, subresource }, options);
}
