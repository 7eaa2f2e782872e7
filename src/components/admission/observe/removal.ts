// What must be removed before the pruning, and in which order, when objects of a chart are no longer wanted.
import type { V1Deployment } from "@kubernetes/client-node";
import { apiVersionOf, usersOfRegistration } from "../../../gardener-api/index.ts";
import { describeRef, flagOf, installationOf, isWorkload, knownKind, listSome, refOf } from "../../../kube/index.ts";
import type { KubeObject, Live, ObjectRef } from "../../../kube/index.ts";
import type { ClusterRef, ObserveContext, Removal } from "../../../operation/index.ts";
import { NAMESPACE } from "../names.ts";
import type { Leftovers, State } from "../state.ts";
import { callsOnly, identityOf, readProgramSecrets, type Configuration } from "../webhooks.ts";

export interface ObservedRemoval {
  /** First the bindings in the garden, so that no program can register again. Then the webhooks. */
  unregister: ClusterRef[];
  workloads: ClusterRef[];
  /** The programs' own Secrets and Leases, which can go once their pods are gone. */
  made: Removal[];
  leftovers: Leftovers;
}

export function servicesAmong(refs: readonly ObjectRef[]): ObjectRef[] {
  return refs.filter(({ apiVersion, kind }) => apiVersion === "v1" && kind === "Service");
}

/** What the programs of these objects make for themselves. */
function madeBy(objects: readonly KubeObject[], configurations: readonly Configuration[]): Leftovers {
  const workloads = objects.filter(isWorkload);
  const registered = configurations.filter((one) => callsOnly(one, servicesAmong(objects.map(refOf))));
  return {
    identities: [...workloads, ...registered].map(({ metadata }) => identityOf(metadata.name)),
    leases: workloads.flatMap((workload) => flagOf(workload as Live<V1Deployment>, "leader-election-id") ?? []),
  };
}

/** `dropped` are entries of the inventory. `staying` are the objects that the runtime cluster keeps. */
export async function observeRemoval(
  { dropped, staying }: { dropped: readonly ClusterRef[]; staying: readonly KubeObject[] },
  configurations: readonly Configuration[],
  { cluster, runtime, state }: ObserveContext<State>,
): Promise<ObservedRemoval> {
  const found = await Promise.all(
    dropped.map(async (place) => ({ ...place, live: await cluster(place.cluster).get(place.ref) })),
  );
  // Another tool may have taken an object over.
  const going = found.filter(({ live }) => !live || installationOf(live) !== undefined);
  const inRuntime = going.filter((place) => place.cluster === "runtime");
  const services = servicesAmong(inRuntime.map(({ ref }) => ref));
  const registered = configurations.filter((one) => callsOnly(one, services));

  const lives = inRuntime.flatMap(({ live }) => live ?? []);
  const theirs = madeBy(lives, configurations);
  const kept = madeBy(staying, configurations);
  const left = (key: keyof Leftovers): string[] =>
    [...new Set([...(state?.leftovers[key] ?? []), ...theirs[key]])].filter((one) => !kept[key].includes(one));
  const leftovers = { identities: left("identities"), leases: left("leases") };
  const secrets = await Promise.all(leftovers.identities.map((identity) => readProgramSecrets(runtime, identity)));
  const leases = leftovers.leases.map((name) => ({
    apiVersion: "coordination.k8s.io/v1",
    kind: "Lease",
    namespace: NAMESPACE,
    name,
  }));
  const present = going.flatMap(({ live, ...place }) => (live ? place : []));
  return {
    unregister: [
      ...present.filter((place) => place.cluster === "garden" && knownKind(place.ref)?.order === "binding"),
      ...present.filter(({ ref }) => knownKind(ref)?.registers),
      ...registered.map((live) => ({ cluster: "garden", ref: refOf(live) })),
    ],
    workloads: inRuntime.flatMap(({ live: _live, ...place }) => (isWorkload(place.ref) ? place : [])),
    made: [...secrets.flat().map(refOf), ...leases].map((ref) => ({ cluster: "runtime", ref, unmarked: true })),
    leftovers,
  };
}

/** A sentence for each of these Extensions that a Seed or a Shoot uses. */
export async function usesOf(extensions: readonly string[], { cluster }: ObserveContext<unknown>): Promise<string[]> {
  const garden = cluster("garden");
  const typed = (kind: string) => ({ apiVersion: apiVersionOf(kind), kind });
  const all = async (kind: string): Promise<Live[]> => (await garden.list({ ...typed(kind), watch: false })) ?? [];
  const sentences = extensions.map(async (name) => {
    const registration = await garden.get({ ...typed("ControllerRegistration"), name });
    const users = registration ? await usersOfRegistration(registration, all) : [];
    const names = [...new Set(users.map((user) => describeRef(refOf(user))))];
    return names.length > 0 ? `The Extension ${name} is still used by ${listSome(names, 3)}.` : [];
  });
  return (await Promise.all(sentences)).flat();
}
