import type { KubeObject, ObjectRef } from "../../kube/objects.ts";
import { encodeData } from "../../kube/secret-data.ts";
import type { Desired } from "./plan.ts";

type Handling = Omit<Desired, "cluster" | "object">;

export function inRuntime<T extends KubeObject>(object: T, handling: Handling = {}): Desired {
  return { cluster: "runtime", object, ...handling };
}

export function inVirtualGarden<T extends KubeObject>(object: T, handling: Handling = {}): Desired {
  return { cluster: "second", object, ...handling };
}

/** In the garden, for a part that only uses it. For Gardener's own component, see `inVirtualGarden`. */
export function inGarden<T extends KubeObject>(object: T, handling: Handling = {}): Desired {
  return { cluster: "garden", object, ...handling };
}

export function inSeed<T extends KubeObject>(object: T, handling: Handling = {}): Desired {
  return { cluster: "seed", object, ...handling };
}

export function inHosted<T extends KubeObject>(object: T, handling: Handling = {}): Desired {
  return { cluster: "second", object, ...handling };
}

/** Writes these keys into a Secret of the runtime cluster that we do not own. */
export function borrowedSecret(
  { name, namespace }: Pick<ObjectRef, "name" | "namespace">,
  values: Record<string, string | undefined>,
): Desired {
  const object = { apiVersion: "v1", kind: "Secret", metadata: { name, namespace }, data: encodeData(values) };
  return inRuntime(object, { ownership: "borrowed" });
}

/** Whether we apply and repair the whole object. */
export function isApplied({ ownership = "owned" }: Desired): boolean {
  return ownership === "owned" || ownership === "kept";
}
