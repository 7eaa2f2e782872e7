// The rotation steps of a server whose CA and leaves are all kept in the state.
import { mapSteps, type Steps } from "../steps.ts";
import { planRotation, type Rotation, type RotationRequest } from "./rotation.ts";
import type { Recovered } from "./sources.ts";
import { previousChain, storable, type Chain, type StoredChain } from "./stored.ts";
import type { Phase, TrustPlan } from "./trust.ts";

export interface ServerStep<Whole extends Chain> {
  phase: Phase;
  state: StoredChain<Whole>;
  /** What the pods serve with, and the exports show. */
  inUse: Whole;
  /** The server's leaf, and the bundle that its clients trust. */
  serving: { crt: string; key: string; trust: string };
}

/** What a state keeps of requested rotations. */
export interface ChainRotation {
  rotationId?: string;
  /** A requested rotation has begun and not ended. */
  rotating?: boolean;
}

function titleOf(phase: Phase, server: string): string {
  if (phase === "widen") return `Trust both CAs of the ${server}`;
  return phase === "switch" ? `Switch the ${server} to its new CA` : `Trust only the new CA of the ${server}`;
}

/** What to store and to serve in each step, from the chain `inUse` to `next`. */
export function serverSteps<Whole extends Chain>(
  server: string,
  steps: TrustPlan<string>["steps"],
  { next, inUse, stored }: { next: Whole; inUse: Whole | undefined; stored: StoredChain<Whole> | undefined },
): Steps<ServerStep<Whole>> {
  const previous = previousChain(steps[0], inUse ?? next, stored?.previous);
  return mapSteps(steps, ({ phase, trusted }) => {
    const served = phase === "widen" ? previous : next;
    const state = {
      current: storable(next),
      ...((phase === "widen" || phase === "switch") && { previous: storable(previous) }),
      ...(phase === "switch" && { switched: true }),
    };
    const serving = { crt: served.tls.crt, key: served.tls.key, trust: trusted };
    return { title: titleOf(phase, server), phase, state, inUse: served, serving };
  });
}

interface History {
  stored: ChainRotation | undefined;
  /** The key record in the garden. It has the last rotation id even if the state is lost or outdated. */
  record: { rotationId: string | undefined } | undefined;
  /** Pods exist, whoever installed them. */
  running: boolean;
  chains: readonly Recovered<Chain>[];
}

/** Plans one rotation for all these chains. `rotating` says that a requested rotation starts or continues. */
export function planChainRotation(
  request: RotationRequest,
  { stored, record, running, chains }: History,
): Rotation & { rotating: boolean } {
  const fresh = !stored && !running;
  const recorded = fresh && !record ? request.id : record?.rotationId;
  const outdated = chains.some((one) => one.outdated);
  const id = stored && !outdated ? stored.rotationId : (recorded ?? stored?.rotationId);
  const resumed = stored?.rotating === true && !outdated;
  const changingCA = resumed || chains.some((one) => one.stored?.previous);
  const rotation = planRotation(request, { id, fresh, changingCA, oneAtATime: true });
  return { ...rotation, rotating: rotation.requested || resumed };
}
