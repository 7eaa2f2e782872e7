import { describeRef, groupOf, type ObjectRef } from "../../kube/objects.ts";
import type { ClusterName } from "./places.ts";

/** In an effect's `ref`, it stands for every kind, group, namespace or name. */
export const ANY = "*";

/**
 * - `rewrite` stores an object again, unchanged.
 * - `call` asks the program in a pod to change something, as when etcd is told to remove a member.
 */
export type EffectAction = "create" | "change" | "delete" | "rewrite" | "call";

/** One write that a task declares beforehand. `plan` lists it, and the engine allows no other. */
export interface Effect {
  cluster: ClusterName;
  ref: ObjectRef;
  action: EffectAction;
  /**
   * What the write is for, in a few words. A `call` must have this text, because the engine recognises the call by it.
   */
  detail?: string;
  /**
   * The task may find that the write is not needed. Such an effect alone does not count as a change in `plan` and
   * `status`.
   */
  possible?: boolean;
  /** For deleting a volume: why no data is lost. Without it, the deletion needs a confirmation. */
  dataSafe?: string;
}

/** A write that a task has made. Writes under an effect with `ANY` as its name are counted, not listed. */
export interface DoneEffect extends Pick<Effect, "cluster" | "ref" | "action" | "detail"> {
  count: number;
}

/** Whether the declared effect allows this write. */
export function covers(declared: Effect, write: Effect): boolean {
  const fits = (pattern: string | undefined, value: string | undefined): boolean =>
    pattern === ANY || pattern === value;
  const { apiVersion, kind, namespace, name } = declared.ref;
  return (
    declared.cluster === write.cluster &&
    declared.action === write.action &&
    (write.action !== "call" || declared.detail === write.detail) &&
    (apiVersion === ANY || groupOf(apiVersion) === groupOf(write.ref.apiVersion)) &&
    fits(kind, write.ref.kind) &&
    fits(namespace, write.ref.namespace) &&
    fits(name, write.ref.name)
  );
}

/** Such as `delete Pod/garden/etcd-0: restart the member`. */
export function describeEffect({ action, ref, detail, possible, count = 1 }: Effect & { count?: number }): string {
  const subject = ref.kind === ANY ? "objects" : describeRef(ref);
  const notes = [detail && `: ${detail}`, possible && ", if needed", count > 1 && ` (${count} times)`];
  return `${action} ${subject}${notes.filter(Boolean).join("")}`;
}

/** What the tasks of one run have written, in the order of each first write. */
export class EffectLog {
  readonly #entries = new Map<string, DoneEffect>();

  /** Says whether it is the first write of its kind. */
  record({ cluster, ref, action, detail }: Effect): boolean {
    const key = JSON.stringify([cluster, describeRef(ref), action, detail]);
    const count = (this.#entries.get(key)?.count ?? 0) + 1;
    this.#entries.set(key, { cluster, ref, action, detail, count });
    return count === 1;
  }

  get all(): DoneEffect[] {
    return [...this.#entries.values()];
  }
}
