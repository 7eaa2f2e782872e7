// Renders the two charts of an admission component, with the values that gardener-operator gives them.
import { isDeepStrictEqual } from "node:util";
import { archiveDigest, ChartError, renderChart, type Release } from "../../../charts/index.ts";
import { formatPath, objectsInLists, valueAt } from "../../../imports/index.ts";
import {
  asStored,
  digestOf,
  isFields,
  isWorkload,
  withValueAt,
  type ClusterReader,
  type KubeObject,
} from "../../../kube/index.ts";
import { piecesOf, Redactor, Refusal } from "../../../operation/index.ts";
import { accountOf, gardenNamespaceOf, NAMESPACE, PRIORITY_CLASS } from "../names.ts";
import type { Admission, Chart } from "../settings.ts";
import { readArchive } from "./archives.ts";
import { readValues, type Reading } from "./references.ts";

export interface RenderedChart {
  chart: Chart;
  archive: Buffer;
  objects: KubeObject[];
}

export interface Rendered {
  name: string;
  runtime: RenderedChart | undefined;
  garden: RenderedChart | undefined;
}

/** The operator's resource manager would add the second pod, and the VPA's CRD may be missing. */
const DEFAULTS = { replicaCount: 2, vpa: { enabled: false } };
/** A runtime cluster's own API server cannot resolve the name of a Service. */
const SINGLE_CLUSTER_DEFAULTS = { webhookConfig: { mode: "service" } };

/** The last rendering of each chart. A run looks at the clusters more than once, and `watch` very often. */
const renderings = new WeakMap<Chart, { key: string; documents: unknown[]; isStable: boolean }>();

function merged(under: unknown, over: unknown): unknown {
  if (!isFields(under) || !isFields(over)) return over;
  return { ...under, ...Object.fromEntries(Object.entries(over).map(([key, one]) => [key, merged(under[key], one)])) };
}

function textsIn(value: unknown): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(textsIn);
  return typeof value === "string" || typeof value === "number" ? [String(value)] : [];
}

/** A template often leaves a key with nothing below it. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isFields(value)) return value;
  const entries = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(entries.map(([key, inner]) => [key, withoutNulls(inner)]));
}

async function objectOf(document: unknown, cluster: ClusterReader, namespace: string): Promise<KubeObject> {
  const paths = [["apiVersion"], ["kind"], ["metadata", "name"]];
  if (paths.some((path) => typeof valueAt(document, path) !== "string"))
    throw new ChartError("renders a document that lacks apiVersion, kind or metadata.name");
  const object = asStored(withoutNulls(document) as KubeObject);
  const isClusterWide = (await cluster.resourceOf(object))?.namespaced === false;
  const scope = isClusterWide ? undefined : object.metadata.namespace || namespace;
  return withValueAt(object, ["metadata", "namespace"], scope);
}

async function documentsOf({ context }: Reading, chart: Chart, archive: Buffer, release: Release): Promise<unknown[]> {
  const key = digestOf([archiveDigest(archive), release]);
  let rendering = renderings.get(chart);
  if (rendering?.key !== key) {
    const [documents = [], again] = await Promise.all([1, 2].map(() => renderChart(archive, release, context.signal)));
    rendering = { key, documents, isStable: isDeepStrictEqual(documents, again) };
    renderings.set(chart, rendering);
  }
  if (!rendering.isStable) {
    context.findings.warn(
      chart.path,
      "renders differently each time, so every run changes its objects. Give fixed values for what the chart generates",
    );
  }
  return rendering.documents;
}

async function renderFor(
  reading: Reading,
  chart: Chart,
  { cluster, given, ...release }: Omit<Release, "kubeVersion"> & { cluster: ClusterReader; given: object },
): Promise<RenderedChart> {
  try {
    const archive = await readArchive(reading, chart);
    const { gitVersion: kubeVersion } = await cluster.version();
    const documents = objectsInLists(await documentsOf(reading, chart, archive, { ...release, kubeVersion }), []);
    const objects = await Promise.all(documents.map(({ object }) => objectOf(object, cluster, release.namespace)));
    return { chart, archive, objects };
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    // Helm may quote any value.
    const redactor = new Redactor();
    redactor.add(textsIn(given).flatMap(piecesOf));
    throw new Refusal(`${formatPath(chart.path)}: the chart ${chart.reference} ${redactor.redact(error.message)}`);
  }
}

/** In a single cluster, the garden's rights go to the account of the pods. */
function podAccountOf(runtime: RenderedChart | undefined): { name: unknown; namespace: string } | undefined {
  const name = valueAt(runtime?.objects.find(isWorkload), ["spec", "template", "spec", "serviceAccountName"]);
  return name === undefined ? undefined : { name, namespace: NAMESPACE };
}

export async function render(reading: Reading, admission: Admission): Promise<Rendered> {
  const { settings, context } = reading;
  const { name, charts } = admission;
  const enabled = settings.virtualGarden !== undefined;
  const given = await readValues(reading, admission);
  context.addChartValues(given);
  const valuesWith = (gardener: object): object =>
    [enabled ? {} : SINGLE_CLUSTER_DEFAULTS, given, { gardener }].reduce(merged, DEFAULTS) as object;

  const runtime =
    charts.runtime &&
    (await renderFor(reading, charts.runtime, {
      name,
      given,
      cluster: context.runtime,
      namespace: NAMESPACE,
      values: valuesWith({
        runtimeCluster: { priorityClassName: PRIORITY_CLASS },
        virtualCluster: { enabled, namespace: gardenNamespaceOf(name).name },
      }),
    }));
  const account = (enabled ? undefined : podAccountOf(runtime)) ?? accountOf(name);
  const garden =
    charts.garden &&
    (await renderFor(reading, charts.garden, {
      name,
      given,
      cluster: context.cluster("garden"),
      namespace: gardenNamespaceOf(name).name,
      values: valuesWith({
        virtualCluster: { enabled, serviceAccount: { name: account.name, namespace: account.namespace } },
      }),
    }));
  return { name, runtime, garden };
}
