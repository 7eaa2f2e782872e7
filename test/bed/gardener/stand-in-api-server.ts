import { load } from "js-yaml";
import { keyRing } from "./encryption.ts";
import { kinds } from "./kinds.ts";
import { failure, verbsFor } from "./rest.ts";
import { serve } from "./serve.ts";
import { cleanUpNamespace, setUpNamespace } from "./stand-in-projects.ts";

const route = /^\/apis\/([^/]+\/[^/]+)(?:\/namespaces\/([^/]+))?(?:\/([^/]+)(?:\/([^/]+)(?:\/status)?)?)?$/;
const verbs = ["create", "delete", "get", "list", "patch", "update"];

function metadataOnly({ metadata, items }) {
  const kind = items ? "PartialObjectMetadataList" : "PartialObjectMetadata";
  return { apiVersion: "meta.k8s.io/v1", kind, metadata, items: items?.map(metadataOnly) };
}

async function answer({ store, served, keysFor, inGarden }, { method, url, headers }, body) {
  const { pathname, searchParams: query } = new URL(url, "https://pod");
  if (["/healthz", "/livez", "/readyz"].includes(pathname)) return "ok";
  const [, apiVersion, namespace, resource, name] = decodeURIComponent(pathname).match(route) ?? [];
  const group = served.filter((kind) => kind.apiVersion === apiVersion);
  if (group.length > 0 && !resource) {
    const resources = group.map(({ resource, kind, namespaced }) => ({
      name: resource,
      singularName: kind.toLowerCase(),
      kind,
      namespaced,
      verbs,
    }));
    return { apiVersion: "v1", kind: "APIResourceList", groupVersion: apiVersion, resources };
  }
  const kind = group.find((each) => each.resource === resource);
  if (!kind || (method !== "GET" && kind.namespaced !== Boolean(namespace))) {
    throw failure(404, "NotFound", "the server could not find the requested resource");
  }
  const verb = headers["content-type"]?.includes("apply-patch") ? "APPLY" : method;
  if (query.has("watch") || (verb === "PATCH" && !headers["content-type"].includes("merge-patch"))) {
    throw failure(
      405,
      "MethodNotAllowed",
      "the stand-in API server has no watches, and only merge patches and applies",
    );
  }
  const result = await store.transact(resource, (view) =>
    verbsFor(view, kind, keysFor(kind))[verb]({ namespace, name, query }, body && JSON.parse(body)),
  );
  if (kind.kind === "Project" && method !== "GET" && !query.has("dryRun") && result.status?.phase === "Ready") {
    await inGarden((garden) => (method === "DELETE" ? cleanUpNamespace : setUpNamespace)(garden, result));
  }
  return headers.accept?.includes("as=PartialObjectMetadata") ? metadataOnly(result) : result;
}

/** An error with a numeric `status` is the answer of etcd or of the garden, such as from an etcd member that is stopping. */
function asFailure(error) {
  if (typeof error.status === "number") return failure(500, "InternalError", error.message);
  return error.status ? error : failure(400, "BadRequest", error.message);
}

async function publishIdentity(garden, identity) {
  const path = "/api/v1/namespaces/kube-system/configmaps";
  if ((await garden.raw("GET", `${path}/cluster-identity`)).status === 200) return;
  const data = { "cluster-identity": identity, origin: "gardener-apiserver" };
  await garden
    .request("POST", path, { metadata: { name: "cluster-identity" }, immutable: true, data })
    .catch((error) => {
      if (error.status !== 409) throw error;
    });
}

/** A stand-in for gardener-apiserver. Like the real one, it reads its encryption keys once, when it starts. */
export async function startApiServer({ flags, read, connect, address, minor, store }) {
  for (const name of ["cluster-identity", "tls-cert-file", "tls-private-key-file", "etcd-servers"]) {
    if (!flags[name]) throw new Error(`--${name} must be specified`);
  }
  for (const [name, path] of Object.entries(flags)) if (/(file|config)$/.test(name)) read(path);
  const encryption = flags["encryption-provider-config"];
  const keysFor = keyRing(encryption && load(read(encryption)));

  await connect(flags.kubeconfig, async (garden) => {
    await garden.request("GET", "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication");
    await publishIdentity(garden, flags["cluster-identity"]);
  });

  store.keysFor = keysFor;
  const served = kinds.filter(({ group }) => group !== "settings.gardener.cloud" || !(minor > 141));
  const inGarden = (use) => connect(flags.kubeconfig, use);
  const tls = { cert: read(flags["tls-cert-file"]), key: read(flags["tls-private-key-file"]) };
  return serve({ address, port: Number(flags["secure-port"] ?? 443), ...tls }, async (request, body) => {
    try {
      return [request.method === "POST" ? 201 : 200, await answer({ store, served, keysFor, inGarden }, request, body)];
    } catch (error) {
      const { status } = asFailure(error);
      return [status.code, status];
    }
  });
}
