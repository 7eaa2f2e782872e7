// Where a chart's archive comes from: a file, the copy of an earlier pull, or the registry.
import type { V1Secret } from "@kubernetes/client-node";
import { archiveDigest, checkArchive, pullChart } from "../../../charts/index.ts";
import { REGISTRY_KEYS, registryReferences } from "../../../gardener-api/index.ts";
import { ARCHIVE_KEY, archiveSecretOf } from "../names.ts";
import type { Chart } from "../settings.ts";
import type { State } from "../state.ts";
import { readReference, type Reading } from "./references.ts";

/** A run looks at the clusters more than once. It must get the same archive each time, even if the tag moves. */
const pulled = new WeakMap<Chart, Buffer>();

async function storedArchive({ context }: Reading, { reference }: Chart): Promise<Buffer | undefined> {
  const digest = (context.state as State | undefined)?.charts[reference];
  if (digest === undefined) return undefined;
  const secret = await context.cluster("garden").get<V1Secret>(archiveSecretOf(digest));
  const archive = Buffer.from(secret?.data?.[ARCHIVE_KEY] ?? "", "base64");
  return archiveDigest(archive) === digest ? archive : undefined;
}

async function pull(reading: Reading, chart: Chart): Promise<Buffer> {
  const found = await Promise.all(
    registryReferences(chart.given).map((one) => readReference(reading, one, chart.path)),
  );
  const texts = new Map(found.flatMap((one) => [...one]));
  const archive = await pullChart(chart.source, {
    dockerConfig: texts.get(REGISTRY_KEYS.pullSecretRef),
    ca: texts.get(REGISTRY_KEYS.caBundleSecretRef),
    signal: reading.context.signal,
  });
  checkArchive(archive);
  pulled.set(chart, archive);
  return archive;
}

/** Throws a `ChartError`. */
export async function readArchive(reading: Reading, chart: Chart): Promise<Buffer> {
  return chart.file ?? (await storedArchive(reading, chart)) ?? pulled.get(chart) ?? pull(reading, chart);
}
