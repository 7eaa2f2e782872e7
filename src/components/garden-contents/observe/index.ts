import { describeRef, installationOf, refKey, refOf, type Live, type ObjectRef } from "../../../kube/index.ts";
import { Refusal, type ObserveContext } from "../../../operation/index.ts";
import { CORE } from "../names.ts";
import type { Settings } from "../settings.ts";
import { installationsOf, type Installation } from "./installations.ts";
import { whyKept } from "./users.ts";

export interface Observed {
  installations: Installation[];
}

export function registrationsOf({ contents }: Settings): string[] {
  return contents.flatMap(({ object }) => (object.kind === "ControllerRegistration" ? object.metadata.name : []));
}

/** Those that exist, are marked and are not on their way out. */
export async function removable({ runtime }: ObserveContext<unknown>, refs: readonly ObjectRef[]): Promise<Live[]> {
  const found = await Promise.all(refs.map((ref) => runtime.get(ref)));
  return found.flatMap((live) =>
    live && installationOf(live) !== undefined && !live.metadata.deletionTimestamp ? live : [],
  );
}

export function describeKept(reasons: ReadonlyMap<Live, string>): string[] {
  return [...reasons].map(([live, reason]) => `${describeRef(refOf(live))} ${reason}.`);
}

export async function observe(settings: Settings, context: ObserveContext<unknown>): Promise<Observed> {
  const { runtime: garden, inventory, forecast } = context;
  if (!forecast && !(await garden.serves(CORE, "Project"))) {
    throw new Refusal(
      `The ${garden.label} does not serve ${CORE}. Correct its kubeconfig, or deploy the control plane first.`,
    );
  }
  const desired = settings.contents.map(({ object }) => object);
  const wanted = new Set(desired.map((object) => refKey(refOf(object))));
  const going = inventory.map(({ ref }) => ref).filter((ref) => !wanted.has(refKey(ref)));
  const [kept, live, installations] = await Promise.all([
    removable(context, going).then((stale) => whyKept(stale, { garden, going, desired })),
    Promise.all(desired.map((object) => garden.get(refOf(object)))),
    installationsOf(garden, registrationsOf(settings)),
  ]);
  const terminating = live.flatMap((one) =>
    one?.metadata.deletionTimestamp
      ? `${describeRef(refOf(one))} is being deleted, held by ${one.metadata.finalizers?.join(", ") ?? "nothing"}, and cannot be changed until it is gone.`
      : [],
  );
  const remedy = kept.size > 0 ? ["The imports have dropped that. Put it back, or see to what is named first."] : [];
  if (kept.size + terminating.length > 0)
    throw new Refusal([...describeKept(kept), ...remedy, ...terminating].join("\n"));
  return { installations };
}
