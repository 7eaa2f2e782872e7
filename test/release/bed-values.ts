// A value that differs from bed to bed is stored in a fixture as a placeholder, such as `<<uid garden Namespace
// kube-system>>`.
import { gardenletPair } from "../bed/gardenlet/stand-in.ts";
import { eventually, garden, kubeconfigText, runtime } from "../bed/index.ts";

export const clusters = { runtime, garden };
const PLACEHOLDER = /<<([^<>]+)>>/g;

export const keyOf = ({ metadata: { namespace, name } }) => (namespace ? `${namespace}/${name}` : name);
export const isTokenSecret = ({ type }) => type === "kubernetes.io/service-account-token";

/**
 * Whether the object is a Service whose address the cluster chose. An address that was asked for is the same in every
 * bed.
 */
export const hasAllottedAddress = ({ kind, metadata: { managedFields = [] }, spec }) =>
  kind === "Service" && spec.clusterIP && !managedFields.some(({ fieldsV1 }) => fieldsV1["f:spec"]?.["f:clusterIP"]);

const OF_CLUSTER = {
  kubeconfig: (cluster) => cluster.kubeconfig,
  ca: (cluster) => cluster.ca.crt.trim(),
  "ca-base64": (cluster) => btoa(cluster.ca.crt),
};

/** A gardenlet's certificate comes from the client CA of the bed's garden, so each bed issues its own. */
const GARDENLET_KUBECONFIG = "gardenlet-kubeconfig";
export const SEED_NAME = "first";

async function gardenletKubeconfig() {
  return kubeconfigText({ server: garden.server, ca: garden.ca.crt, ...(await gardenletPair(garden, SEED_NAME)) });
}

const OF_OBJECT = {
  uid: (live) => live.metadata.uid,
  address: (live) => (hasAllottedAddress(live) ? live.spec.clusterIP : undefined),
  token: (live) => (isTokenSecret(live) && live.data?.token ? atob(live.data.token) : undefined),
};

/** Keys change too: `managedFields` names an owner by its UID. */
function mapStrings(value, change) {
  if (typeof value === "string") return change(value);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((inner) => mapStrings(inner, change));
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [change(key), mapStrings(inner, change)]));
}

/** `objects` holds the live objects, by cluster. */
export function withPlaceholders(value, objects) {
  const pairs = Object.entries(clusters).flatMap(([name, cluster]) => [
    ...Object.entries(OF_CLUSTER).map(([what, read]) => [read(cluster), `<<${what} ${name}>>`]),
    ...objects[name].flatMap((live) =>
      Object.entries(OF_OBJECT).map(([what, read]) => [read(live), `<<${what} ${name} ${live.kind} ${keyOf(live)}>>`]),
    ),
  ]);
  // An address is replaced only as a whole value, because one address may be the start of another.
  const replace = (text, [found, placeholder]) => {
    if (placeholder.startsWith("<<address")) return text === found ? placeholder : text;
    return text.replaceAll(found, placeholder);
  };
  const issued = objects.runtime
    .filter(({ kind, metadata }) => kind === "Secret" && metadata.name === GARDENLET_KUBECONFIG)
    .map(({ data }) => [atob(data.kubeconfig), `<<${GARDENLET_KUBECONFIG}>>`]);
  const present = [...issued, ...pairs].filter(([found]) => found);
  return mapStrings(value, (text) => present.reduce(replace, text));
}

/** Waits for the object that the placeholder names, since it may not have been created yet. */
function valueOf(placeholder) {
  if (placeholder === GARDENLET_KUBECONFIG) return gardenletKubeconfig();
  const [what, name, kind, key] = placeholder.split(" ");
  if (!kind) return OF_CLUSTER[what](clusters[name]);
  return eventually(async () => {
    const live = await clusters[name].get(kind, key);
    const value = live && OF_OBJECT[what](live);
    if (!value) throw new Error(`The bed has no value for <<${placeholder}>>`);
    return value;
  });
}

export async function withBedValues(value) {
  const names = new Set([...JSON.stringify(value).matchAll(PLACEHOLDER)].map(([, name]) => name));
  const values = new Map(await Promise.all([...names].map(async (name) => [name, await valueOf(name)])));
  return mapStrings(value, (text) => text.replace(PLACEHOLDER, (_, name) => values.get(name)));
}
