import { refKey, type Live, type ObjectRef } from "../../../kube/objects.ts";
import type { ObserveContext } from "../../../operation/component.ts";
import type { ClusterName, LiveObjects } from "../../../operation/plan.ts";
import { isListed } from "../../common/ownership.ts";
import type { State } from "../state.ts";

/** Holds what the reconcilers have read, so that they decide without I/O. `watch` reacts to each of these reads. */
export class Manager {
  readonly context: ObserveContext<State>;
  readonly #read = new Map<string, Live | undefined>();

  constructor(context: ObserveContext<State>) {
    this.context = context;
  }

  async watch<Model = Record<string, unknown>>(cluster: ClusterName, ref: ObjectRef): Promise<Live<Model> | undefined> {
    this.#read.set(`${cluster} ${refKey(ref)}`, await this.context.clusters[cluster]?.get(ref));
    return this.get<Model>(cluster, ref);
  }

  /** The object as `live` knows it, and otherwise as `watch` read it. */
  get<Model = Record<string, unknown>>(
    cluster: ClusterName,
    ref: ObjectRef,
    live?: LiveObjects,
  ): Live<Model> | undefined {
    return live?.get<Model>(cluster, ref) ?? (this.#read.get(`${cluster} ${refKey(ref)}`) as Live<Model> | undefined);
  }

  /** Whether an earlier run applied this hub object. */
  applied(ref: ObjectRef): boolean {
    return isListed(this.context.inventory, { cluster: "runtime", ref });
  }
}
