import type { V1Pod } from "@kubernetes/client-node";
import { toYaml } from "../../imports/document/yaml.ts";
import type { Cluster } from "../../kube/cluster.ts";
import { messageOf } from "../../kube/errors.ts";
import { describeRef, refOf, secretRef, type Live } from "../../kube/objects.ts";
import { timeOf, wordsOf, type KubeEvent } from "../../kube/workloads/events.ts";
import { readLog } from "../../kube/workloads/logs.ts";
import { statusesOf } from "../../kube/workloads/pending-pod.ts";
import { filesOf } from "../../kube/workloads/pod-files.ts";
import type { ClusterName } from "../model/plan.ts";
import { maskLive, secretsIn } from "../redaction/live-objects.ts";
import { redacted } from "../redaction/masking.ts";
import type { Evidence } from "./evidence.ts";
import type { Reach } from "./reach.ts";

const MOST_EVENTS = 1000;

interface Contents extends Evidence {
  reports: Record<string, unknown>;
  /** The clusters whose Secrets could not be listed, each with the reason. */
  unmaskable: ReadonlyMap<ClusterName, string>;
}

/** A file's name and text, or what could not be read. */
type Part = [name: string, text: string] | string;

async function eventsOf(cluster: Cluster, folder: string, namespace: string): Promise<Part[]> {
  const events =
    (await cluster.list<KubeEvent & { type?: string }>({ apiVersion: "v1", kind: "Event", namespace })) ?? [];
  const lines = events
    .sort((a, b) => timeOf(a) - timeOf(b))
    .slice(-MOST_EVENTS)
    .map((event) => {
      const { kind, name } = event.involvedObject;
      return `${new Date(timeOf(event)).toISOString()} ${event.type} ${kind}/${name} ${wordsOf(event)}\n`;
    });
  return [[`${folder}/events.txt`, lines.join("")]];
}

async function logsOf({ session, cluster }: Reach, name: ClusterName, pod: Live<V1Pod>): Promise<Part[]> {
  // The pod may mount a Secret that was created after the namespace's Secrets were listed.
  for (const file of new Set(filesOf(pod.spec, "Secret"))) {
    const secret = await cluster(name).get(secretRef(pod.metadata.namespace ?? "", file));
    if (secret) session.redactor.add(secretsIn(secret));
  }
  const attempts = statusesOf(pod).flatMap(({ name: container, restartCount }) =>
    [false, ...(restartCount > 0 ? [true] : [])].map(async (previous): Promise<Part[]> => {
      const { text, denied } = await readLog(cluster(name), pod, container, previous);
      if (denied) return [`${session.label(name)}: logs need the right to get pods/log`];
      return text
        ? [[`${session.roleOf(name)}/logs/${pod.metadata.name}/${container}${previous ? ".previous" : ""}.log`, text]]
        : [];
    }),
  );
  return (await Promise.all(attempts)).flat();
}

/**
 * The bundle's files by name, with no secret value. A cluster whose Secrets are unknown is left out, because its data
 * could not be masked.
 */
export async function bundleFiles(reach: Reach, contents: Contents): Promise<Record<string, string>> {
  const { session, answers } = reach;
  const clusters = reach.reached.filter((name) => !contents.unmaskable.has(name));
  const objects = contents.objects.filter(({ cluster }) => clusters.includes(cluster));
  const reads = [
    ...clusters.map((name) => eventsOf(reach.cluster(name), session.roleOf(name), session.home.namespace)),
    ...objects.flatMap(({ cluster, live }) => (live.kind === "Pod" ? [logsOf(reach, cluster, live)] : [])),
  ];
  const parts = (await Promise.all(reads.map((read) => read.catch((error: unknown) => [messageOf(error)])))).flat();
  const gaps = new Set([
    ...[...answers.values()].flatMap(({ subject, state, detail }) => (state === "ok" ? [] : `${subject}: ${detail}`)),
    ...[...contents.unmaskable.values()].map((reason) => `${reason} All of that cluster is left out.`),
    ...contents.gaps,
    ...parts.filter((part) => typeof part === "string"),
  ]);

  const mask = session.redactor.masker();
  return Object.fromEntries([
    ...Object.entries(contents.reports)
      .filter(([, report]) => report !== undefined)
      .map(([name, report]) => [
        name,
        `${JSON.stringify(redacted(JSON.parse(JSON.stringify(report)), mask), null, 2)}\n`,
      ]),
    ...(gaps.size > 0 ? [["missing.txt", mask(`${[...gaps].join("\n")}\n`)]] : []),
    ...parts.filter((part) => typeof part !== "string").map(([name, text]) => [name, mask(text)]),
    ...objects.map(({ cluster, live }) => [
      `${session.roleOf(cluster)}/objects/${mask(describeRef(refOf(live))).replace(/[:*]/g, "_")}.yaml`,
      toYaml(maskLive(live, mask)),
    ]),
  ]) as Record<string, string>;
}
