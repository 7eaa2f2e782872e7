// The records of restores. That of the finished ones is also kept in etcd's own data, because an older state can be put
// back and a volume can be replaced.
import type { V1Secret } from "@kubernetes/client-node";
import type { ClusterReader, Live } from "../../../../kube/index.ts";
import type { Effect, Task, TaskContext } from "../../../../operation/index.ts";
import { namespacedRef, namespacePermissions, runtimeRef } from "../../common/names.ts";
import { withMember } from "../members/gateway.ts";
import type { EtcdObjects, EtcdView } from "../members/view.ts";
import { BOOTSTRAP, ETCD_CLIENT, memberName, RESTORES_MARK, RESTORING_MARK } from "../names.ts";
import type { EtcdState, Restoring } from "../state.ts";

type Seen = Pick<EtcdObjects, "client"> & { view: EtcdView };

/** The key is outside the prefixes of both API servers. The value is a JSON list of ids. */
const KEY = Buffer.from("/groundwork/restores").toString("base64");
const DETAIL = "note the restores in etcd's data";

function servingMember({ members }: EtcdView): number | undefined {
  return members.find(({ answer }) => answer?.serves)?.ordinal;
}

/** Undefined if etcd has no quorum. */
export async function restoresInData(runtime: ClusterReader, { client, view }: Seen): Promise<string[] | undefined> {
  const ordinal = servingMember(view);
  if (ordinal === undefined) return undefined;
  const { kvs: [entry] = [] } = await withMember(runtime, client, ordinal, (post) =>
    post<{ kvs?: { value: string }[] }>("read which restores it has had", "kv/range", { key: KEY }),
  );
  return entry ? (JSON.parse(Buffer.from(entry.value, "base64").toString()) as string[]) : [];
}

/** The first member's claim and the bootstrap ConfigMap carry the list too, for the time when etcd is down. */
export function restoresOn(live: Live<object> | undefined): string[] {
  const text = live?.metadata.annotations?.[RESTORES_MARK];
  return text === undefined ? [] : (JSON.parse(text) as string[]);
}

export function restoringOn(bootstrap: Live<object> | undefined): Restoring | undefined {
  const text = bootstrap?.metadata.annotations?.[RESTORING_MARK];
  return text === undefined ? undefined : (JSON.parse(text) as Restoring);
}

export async function annotateBootstrap(
  task: TaskContext<unknown>,
  annotations: Record<string, string | null>,
): Promise<void> {
  const live = await task.read("runtime").get(BOOTSTRAP);
  if (live) await task.write("runtime").patch(live, { metadata: { annotations } });
}

/** Stores the record in the state, and then on the ConfigMap. A half-done restore that it replaces uses up its id. */
export async function storeProgress(
  task: TaskContext<EtcdState>,
  restore: { state: EtcdState },
  restoring: Restoring,
): Promise<Restoring> {
  const { restores, restoring: former } = restore.state;
  const replaced = former && former.id !== restoring.id ? [former.id] : [];
  restore.state = { ...restore.state, restores: [...restores, ...replaced], restoring };
  await task.saveState(restore.state);
  await annotateBootstrap(task, { [RESTORING_MARK]: JSON.stringify(restoring) });
  return restoring;
}

/** Ends a restore. Undefined if none is half done, and etcd's data and the ConfigMap already list all of `ids`. */
export function recordRestoresTask(
  live: Pick<EtcdObjects, "client" | "bootstrap"> & { restores: string[] | undefined },
  ids: readonly string[],
): Task<unknown> | undefined {
  const isWhole = (noted: readonly string[] = []) => ids.every((id) => noted.includes(id));
  if (isWhole(live.restores) && isWhole(restoresOn(live.bootstrap)) && !restoringOn(live.bootstrap)) return undefined;
  const effects: Effect[] = [
    { ...runtimeRef(namespacedRef("v1", "Pod", memberName(0))), action: "call", detail: DETAIL },
    { ...runtimeRef(BOOTSTRAP), action: "change", detail: "note the restores" },
  ];
  return {
    title: "Note which restores are done",
    effects,
    needs: [
      ...namespacePermissions("", "pods/portforward", "get", "create"),
      ...namespacePermissions("", "configmaps", "patch"),
    ],
    run: async (task) => {
      // By now every member serves, so the first member can be asked.
      const client = task.live.get<V1Secret>("runtime", namespacedRef("v1", "Secret", ETCD_CLIENT)) ?? live.client;
      const body = { key: KEY, value: Buffer.from(JSON.stringify(ids)).toString("base64") };
      const writer: Pick<ClusterReader, "withPod"> = {
        withPod: (server, work) => task.write("runtime").call(server, DETAIL, work),
      };
      await withMember(writer, client, 0, (post) => post(DETAIL, "kv/put", body));
      await annotateBootstrap(task, { [RESTORES_MARK]: JSON.stringify(ids), [RESTORING_MARK]: null });
    },
  };
}
