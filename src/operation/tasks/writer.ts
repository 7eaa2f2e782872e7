// The only way in which a task writes. Each write must have been declared, must not touch another installation's
// object, and is recorded for the history.
import type { PodServer } from "../../kube/connection/forwarded.ts";
import { installationOf } from "../../kube/marks.ts";
import { refOf, type KubeObject, type Live, type ObjectRef } from "../../kube/objects.ts";
import type { PodCall } from "../../kube/reader.ts";
import type { ClusterName, Task, TaskWriter, WriterOptions } from "../model/plan.ts";
import type { Session } from "../session/session.ts";
import { ANY, covers, describeEffect, type Effect, type EffectAction } from "../model/effect.ts";

const UNDOING_MS = 10_000;

export function taskWriter(
  session: Session,
  { title, effects = [] }: Pick<Task<unknown>, "title" | "effects">,
  name: ClusterName,
  { as, undoing }: WriterOptions = {},
): TaskWriter {
  const cluster = session.cluster(name).with({
    ...(as && { headers: { "impersonate-user": as.user, "impersonate-group": as.group } }),
    ...(undoing && { signal: AbortSignal.timeout(UNDOING_MS) }),
    ...(undoing && session.signal.aborted && { beforeWrite: undefined }),
  });

  async function guarded<T>(action: EffectAction, ref: ObjectRef, send: () => Promise<T>, detail?: string): Promise<T> {
    const write: Effect = { cluster: name, ref, action, detail };
    const declared = effects.find((effect) => covers(effect, write));
    if (!declared) {
      throw new Error(
        `${title}: the ${session.label(name)} has changed since this run made its plan, which does not list this ` +
          `write: ${describeEffect(write)}. Run again.`,
      );
    }
    const answer = await send();
    session.recordEffect({ ...write, ref: declared.ref.name === ANY ? declared.ref : ref, detail: declared.detail });
    return answer;
  }

  /** Throws if the object carries the mark of another installation. */
  function ownRef(live: Live<object>): ObjectRef {
    const ref = refOf(live);
    const owner = installationOf(live) ?? session.installation;
    if (owner === session.installation) return ref;
    throw new Error(`${session.describe({ cluster: name, ref })} belongs to another installation (${owner}).`);
  }

  return {
    create: (object: KubeObject) => guarded("create", refOf(object), () => cluster.create(object)),
    apply: async (object: KubeObject) => {
      const live = await cluster.get(refOf(object));
      return guarded(live ? "change" : "create", live ? ownRef(live) : refOf(object), () => cluster.apply(object));
    },
    patch: async (live, patch) => {
      const body = { ...patch, metadata: { ...patch.metadata, uid: live.metadata.uid } };
      // Parts share namespaces.
      const ref = live.kind === "Namespace" ? refOf(live) : ownRef(live);
      return guarded("change", ref, () => cluster.patch(refOf(live), body));
    },
    delete: async (live) => guarded("delete", ownRef(live), () => cluster.delete(live)),
    rewrite: async (live) => void (await guarded("rewrite", refOf(live), () => cluster.patch(refOf(live), {}))),
    call: <T>(server: PodServer, detail: string, work: (call: PodCall) => Promise<T>) => {
      const pod = { apiVersion: "v1", kind: "Pod", namespace: server.namespace, name: server.pod };
      return guarded("call", pod, () => cluster.withPod(server, work), detail);
    },
  };
}
