import { refKey, type Live, type ObjectRef } from "../../kube/objects.ts";
import type { Observation } from "../../operation/component.ts";
import type { ClusterId, LiveView } from "../../operation/plan.ts";
import { isListed } from "../common/ownership.ts";
import type { State } from "./state.ts";

/** Holds what the reconcilers have read, so that they decide without I/O. `watch` reacts to each of these reads. */
export class Manager {
  readonly observation: Observation<State>;
  readonly #read = new Map<string, Live | undefined>();

  constructor(observation: Observation<State>) {
    this.observation = observation;
  }

  async watch<Model = Record<string, unknown>>(cluster: ClusterId, ref: ObjectRef): Promise<Live<Model> | undefined> {
    this.#read.set(`${cluster} ${refKey(ref)}`, await this.observation.clusters[cluster]?.get(ref));
    return this.get<Model>(cluster, ref);
  }

  /** The object as `live` knows it, and otherwise as `watch` read it. */
  get<Model = Record<string, unknown>>(cluster: ClusterId, ref: ObjectRef, live?: LiveView): Live<Model> | undefined {
    return live?.get<Model>(cluster, ref) ?? (this.#read.get(`${cluster} ${refKey(ref)}`) as Live<Model> | undefined);
  }

  /** Whether an earlier run applied this hub object. */
  applied(ref: ObjectRef): boolean {
    return isListed(this.observation.inventory, { cluster: "runtime", ref });
  }
}
