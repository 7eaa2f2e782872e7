import type { V1APIGroupList } from "@kubernetes/client-node";
import { matchesResource } from "../../kube/encryption-configuration.ts";
import type { RewriteProgress } from "../../credentials/encryption/state.ts";
import { allOrErrors, ignoring } from "../../kube/errors.ts";
import { refOf, type Live } from "../../kube/objects.ts";
import { groupVersionPath } from "../../kube/paths.ts";
import { Slots } from "../../kube/connection/slots.ts";
import type { Permission, Task, TaskContext, TaskWriter, ClusterName } from "../model/plan.ts";
import { ANY } from "../model/effect.ts";
import type { TaskReader } from "../model/task-reader.ts";

interface Resource {
  /** Such as `shootstates.core.gardener.cloud`. */
  name: string;
  apiVersion: string;
  kind: string;
}

export interface Rewrite<State> {
  cluster: ClusterName;
  /** Where to look for the resources, each as `<version>.<group>`, the newer version of a group first. Default: the groups that the patterns name. */
  apis?: readonly string[];
  /** Whom to act as, where a webhook lets only that user write some objects. */
  as?: { user: string; group: string };
  /** Resources and wildcards. */
  patterns: readonly string[];
  from: RewriteProgress | undefined;
  /** The state to store at a checkpoint. */
  stateAt(progress: RewriteProgress): State;
}

const PAGE_SIZE = 250;
/** Kept low, because the API server serves a whole landscape meanwhile. */
const CONCURRENT_WRITES = 8;
const CHECKPOINT_MS = 5_000;
/** Time reserved before the deadline, for the checkpoint and the exports. */
const RESERVE_MS = 3_000;

async function apisOf(cluster: TaskReader, patterns: readonly string[]): Promise<string[]> {
  const { groups } = await cluster.ask<V1APIGroupList>({ what: "list the API groups", path: "/apis" });
  const named = groups.filter(({ name }) => patterns.some((pattern) => pattern.endsWith(`.${name}`)));
  return ["v1", ...named.map(({ name, preferredVersion }) => `${preferredVersion?.version}.${name}`)];
}

async function resourcesOf(
  cluster: TaskReader,
  apis: readonly string[],
  patterns: readonly string[],
): Promise<Resource[]> {
  const lists = apis.map(async (api) => {
    const [version, ...labels] = api.split(".");
    const apiVersion = [labels.join("."), version].filter(Boolean).join("/");
    const { resources } = await cluster.ask<{ resources: { name: string; kind: string }[] }>({
      what: `look up ${apiVersion}`,
      path: groupVersionPath(apiVersion),
    });
    return resources
      .filter(({ name }) => !name.includes("/"))
      .map(({ name, kind }) => ({ name: [name, ...labels].join("."), apiVersion, kind }));
  });
  const all = (await allOrErrors(lists))
    .flat()
    .filter(({ name }) => patterns.some((pattern) => matchesResource(pattern, name)));
  // If a resource has two versions, the first is the newer one. It loses no field in conversion.
  return all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
}

/** Lists are sorted by this key, so the key of the last rewritten object says where to resume. */
function positionOf({ metadata: { namespace, name } }: Live): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** Yields after each page with the position reached. */
async function* rewritePages(
  cluster: TaskReader,
  writer: TaskWriter,
  { apiVersion, kind }: Resource,
  start: string,
): AsyncGenerator<{ after: string; count: number }> {
  const slots = new Slots(CONCURRENT_WRITES);
  let after = start;
  for (let from: string | undefined; ;) {
    const listing = cluster.page({ apiVersion, kind, limit: PAGE_SIZE, metadataOnly: true }, from);
    // If the continue token of a long list expires, the list starts again from the beginning.
    const page = await (from === undefined ? listing : listing.catch(ignoring(410)));
    from = page?.metadata.continue || undefined;
    if (!page) continue;
    const due = page.items.filter((item) => positionOf(item) > after);
    await allOrErrors(due.map((item) => slots.run(() => writer.rewrite(item).catch(gone(cluster, item)))));
    after = due.map(positionOf).reduce((a, b) => (a > b ? a : b), after);
    yield { after, count: due.length };
    if (from === undefined) return;
  }
}

/** An API that is briefly unavailable also answers 404. Only a list can prove that the object is gone. */
function gone(cluster: TaskReader, item: Live): (error: unknown) => Promise<void> {
  return async (error) => {
    ignoring(404)(error);
    const { apiVersion, kind, namespace, name } = refOf(item);
    const { items } = await cluster.page({
      apiVersion,
      kind,
      namespace,
      fieldSelector: `metadata.name=${name}`,
      metadataOnly: true,
    });
    if (items.some(({ metadata }) => metadata.uid === item.metadata.uid && metadata.name === name)) throw error;
  };
}

async function rewriteAll<State>(
  context: TaskContext<State>,
  { cluster: name, apis, as, patterns, from = { done: [] }, stateAt }: Rewrite<State>,
): Promise<{ pending: string } | void> {
  const cluster = context.read(name);
  const writer = context.write(name, { as });
  let progress = from;
  let total = 0;
  let savedAt = performance.now();
  const save = (): Promise<void> => context.saveState(stateAt(progress));

  for (const resource of await resourcesOf(cluster, apis ?? (await apisOf(cluster, patterns)), patterns)) {
    if (progress.done.includes(resource.name)) continue;
    let pageStarted = performance.now();
    const start = progress.resource === resource.name ? (progress.after ?? "") : "";
    for await (const { after, count } of rewritePages(cluster, writer, resource, start)) {
      progress = { done: progress.done, resource: resource.name, after };
      total += count;
      if (count > 0) context.progress(`${total} objects rewritten, now ${resource.name}`);
      const outOfTime = context.remainingMs() < RESERVE_MS + 2 * (performance.now() - pageStarted);
      if (outOfTime || performance.now() - savedAt > CHECKPOINT_MS) {
        await save();
        savedAt = performance.now();
      }
      if (outOfTime)
        return { pending: `Rewrite every encrypted object: --timeout was reached after ${total}. Run again to go on.` };
      pageStarted = performance.now();
    }
    progress = { done: [...progress.done, resource.name] };
  }
  await save();
}

/** Stores every object of these resources again, so that the present key encrypts it. It resumes where it stopped. */
export function rewriteTask<State>(rewrite: Rewrite<State>): Task<State> {
  const needs = rewrite.patterns.flatMap((pattern): Permission[] => {
    const [resource = "", ...group] = pattern.split(".");
    if (pattern === "*.*") return [];
    return ["list", "patch"].map((verb) => ({ cluster: rewrite.cluster, verb, group: group.join("."), resource }));
  });
  const ref = { apiVersion: ANY, kind: ANY, namespace: ANY, name: ANY };
  return {
    title: "Rewrite every encrypted object",
    effects: [{ cluster: rewrite.cluster, ref, action: "rewrite", detail: `all ${rewrite.patterns.join(", ")}` }],
    needs,
    run: (context) => rewriteAll(context, rewrite),
  };
}
