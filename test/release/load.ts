// Puts a frozen scenario into the bed's clusters.
import { store } from "../bed/gardener/index.ts";
import { eventually, garden, passes, reset, runtime } from "../bed/index.ts";
import { clusters, keyOf, withBedValues } from "./bed-values.ts";
import { mapValues } from "./frozen.ts";

/** Each group is ready before the next is made. Every other kind comes between the first group and the second. */
const FIRST = ["Namespace", "CustomResourceDefinition", "PriorityClass"];
const LAST = [
  // Gardener's controllers start only once its API is registered.
  ["Deployment", "DaemonSet", "StatefulSet", "APIService"],
  ["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "ValidatingAdmissionPolicyBinding"],
];

const holds = (type) => (live) => live.status?.conditions?.some((each) => each.type === type && each.status === "True");
const READY = {
  CustomResourceDefinition: holds("Established"),
  APIService: holds("Available"),
  Deployment: ({ metadata, spec, status }) =>
    status.observedGeneration === metadata.generation && (status.availableReplicas ?? 0) === spec.replicas,
  StatefulSet: ({ spec, status }) => status.readyReplicas === spec.replicas,
};

/** Creates a frozen object, and waits until it is ready. `patience` goes to `eventually`. */
export async function create({ cluster: name, object: frozen }, patience = {}) {
  const cluster = clusters[name];
  const { status, stringData, ...object } = await withBedValues(frozen);
  const { managedFields = [], ...metadata } = object.metadata;
  const data = stringData && { data: mapValues(stringData, (text) => Buffer.from(text).toString("base64")) };
  const created = await cluster.create({ ...object, ...data, metadata });
  const kind = object.kind;
  const key = keyOf(object);
  if (status) await cluster.status(kind, key, status);
  // Whoever creates an object owns all of its fields, so the original managers are put back afterwards. `[{}]` means
  // none.
  const owners = managedFields.map((entry) => ({ ...entry, time: created.metadata.creationTimestamp }));
  await cluster.patch(kind, key, { metadata: { managedFields: owners.length > 0 ? owners : [{}] } });
  if (!READY[kind]) return;
  await eventually(
    passes(async () => {
      const live = await cluster.get(kind, key);
      if (!READY[kind](live)) throw new Error(`${kind} ${key} is not ready: ${JSON.stringify(live.status)}`);
    }),
    patience,
  );
}

async function createAll(entries) {
  const among = (kinds) => entries.filter(({ object }) => kinds.includes(object.kind));
  const others = entries.filter(({ object }) => ![FIRST, ...LAST].flat().includes(object.kind));
  for (const group of [among(FIRST), others, ...LAST.map(among)])
    await Promise.all(group.map((entry) => create(entry)));
}

/**
 * Creation times have whole seconds. An object that existed before Groundwork ran must have an earlier creation time.
 */
async function awaitNextSecond() {
  const now = async () => (await runtime.raw("GET", "/version")).headers.date;
  const start = await now();
  await eventually(async () => (await now()) !== start);
}

function fillStore(stored) {
  const objectsOf = ({ apiVersion, kind, keys, whole = {} }) =>
    keys.map((key) => {
      const [name, namespace] = key.split("/").reverse();
      return whole[key] ?? { apiVersion, kind, metadata: { namespace, name } };
    });
  return Promise.all(stored.map((group) => store.put(objectsOf(group), { key: group.encryptedWith })));
}

/** Gives the input for a run. */
export async function loadScenario({ input, earlier, state, later, stored, withoutControllers }) {
  await reset();
  if (withoutControllers) await garden.withoutControllers(withoutControllers);
  await fillStore(await withBedValues(stored));
  await createAll(earlier);
  if (earlier.some(({ object }) => object.kind === "Deployment")) await awaitNextSecond();
  await create(state);
  await createAll(later);
  return withBedValues(input);
}
