import { load } from "js-yaml";
import { serve } from "./serve.ts";

/** A stand-in for the controller manager or scheduler: it exits unless it can list Seeds with its own credentials. */
export async function startController({ flags, read, connect }) {
  const config = load(read(flags.config));
  const { kubeconfig } = config.gardenClientConnection ?? config.clientConnection ?? {};
  await connect(kubeconfig, (garden) => garden.request("GET", "/apis/core.gardener.cloud/v1beta1/seeds?limit=1"));
  return () => {};
}

function objection(path, { operation, object, oldObject }, store) {
  if (path.endsWith("/update-restriction")) return `user is not allowed to ${operation} system objects`;
  if (!path.endsWith("/validate-internal-domain") || store.entries("shoots").size === 0) return undefined;
  const domain = (secret) => secret?.metadata.annotations?.["dns.gardener.cloud/domain"];
  if (operation === "CREATE" || domain(object) === domain(oldObject)) return undefined;
  return "cannot change or delete the internal domain secret because there are still shoots left in the system";
}

/** A stand-in for the admission controller. It guards the internal domain and restricted objects, and allows the rest. */
export async function startAdmissionController(context) {
  await startController(context);
  const { flags, read, address, store } = context;
  const { port = 2721, tls } = load(read(flags.config)).server.webhooks;
  const pair = { cert: read(`${tls.serverCertDir}/tls.crt`), key: read(`${tls.serverCertDir}/tls.key`) };
  // If an idle connection closes just as it is used, the API server repeats a GET but not a webhook's POST. So no
  // connection is kept idle.
  return serve({ address, port, ...pair, connectionLifetime: 0 }, ({ method, url }, body) => {
    const [path] = url.split("?");
    if (method !== "POST" || !path.startsWith("/webhooks/")) return [404, {}];
    const { apiVersion, kind, request } = JSON.parse(body);
    if (kind === "SubjectAccessReview") return [200, { apiVersion, kind, status: { allowed: false } }];
    const message = objection(path, request, store);
    const response = { uid: request.uid, allowed: !message, status: message && { code: 403, message } };
    return [200, { apiVersion, kind, response }];
  });
}
