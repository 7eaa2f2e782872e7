import type { V1Pod } from "@kubernetes/client-node";
import { messageOf } from "../../kube/errors.ts";
import { leaseRef } from "../../kube/lease.ts";
import { configMapRef, refOf, type Live } from "../../kube/objects.ts";
import { filesOf } from "../../kube/workloads/pod-files.ts";
import type { ClusterName, ClusterRef } from "../model/plan.ts";
import { secretsIn } from "../redaction/live-objects.ts";
import { keyOf } from "../model/changes.ts";
import { stateName } from "../state/store.ts";
import type { Reach } from "./reach.ts";
import type { WantedEvidence } from "../model/diagnosis.ts";

export interface Evidence {
  /** Not yet masked. */
  objects: { cluster: ClusterName; live: Live }[];
  /** What could not be read. */
  gaps: string[];
}

/** Requests that are not retried bypass the connection's queue, so their number is limited here. */
const READS_AT_ONCE = 10;

/** Tells the redactor every value of the namespace's Secrets. Gives the clusters whose Secrets could not be listed. */
export async function learnSecrets({ session, reached, cluster }: Reach): Promise<Map<ClusterName, string>> {
  const refused = new Map<ClusterName, string>();
  const learn = async (name: ClusterName): Promise<void> => {
    const secrets = await cluster(name).list({ apiVersion: "v1", kind: "Secret", namespace: session.home.namespace });
    session.redactor.add((secrets ?? []).flatMap(secretsIn));
  };
  await Promise.all(reached.map((name) => learn(name).catch((error: unknown) => refused.set(name, messageOf(error)))));
  return refused;
}

/**
 * Reads the pods and their ConfigMaps, and tells the redactor what looks secret in them. With `all`, it also reads the
 * other objects.
 */
export async function gatherEvidence(
  { session, inventory, reached, cluster }: Reach,
  { objects, lists }: WantedEvidence,
  all: boolean,
): Promise<Evidence> {
  const found = new Map<string, Evidence["objects"][number]>();
  const gaps: string[] = [];
  const keep = async (name: ClusterName, read: () => Promise<(Live | undefined)[] | undefined>): Promise<void> => {
    if (!reached.includes(name)) return;
    const items = await read().catch((error: unknown) => void gaps.push(messageOf(error)));
    for (const live of items ?? []) {
      if (!live) continue;
      session.redactor.add(secretsIn(live));
      found.set(keyOf({ cluster: name, ref: refOf(live) }), { cluster: name, live });
    }
  };

  const wanted = lists.filter(({ query }) => all || query.kind === "Pod");
  await Promise.all(wanted.map(({ cluster: name, query }) => keep(name, () => cluster(name).list(query))));
  const mounted = [...found.values()].flatMap(({ cluster: name, live }) =>
    filesOf(live.kind === "Pod" ? (live as Live<V1Pod>).spec : undefined, "ConfigMap").map((file) => ({
      cluster: name,
      ref: configMapRef(live.metadata.namespace ?? "", file),
    })),
  );
  const lease = { cluster: "runtime", ref: leaseRef(session.home.namespace, stateName(session.home)) };
  const targets: ClusterRef[] = [...mounted, ...(all ? [lease, ...inventory, ...objects] : [])];
  const queue = [...new Map(targets.map((target) => [keyOf(target), target])).values()].values();
  const work = async (): Promise<void> => {
    for (const { cluster: name, ref } of queue) await keep(name, async () => [await cluster(name).get(ref)]);
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, work));
  return { objects: [...found.values()], gaps };
}
