import { once } from "node:events";
import type { V1Deployment } from "@kubernetes/client-node";
import { allOrErrors } from "../../kube/errors.ts";
import { deploymentReadiness, deploymentServing } from "../../kube/readiness.ts";
import { keyOf } from "../model/changes.ts";
import { DeadlineError } from "../model/failure.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Session } from "../session/session.ts";
import { waitForAll, waitUntilReady, type Awaited } from "./index.ts";

/** How long a failure waits for the verdicts on earlier waves, in multiples of the pod grace time. */
const BLAME_IN_GRACES = 2;

/**
 * The waits of one stage. A Deployment that this run has created has no old pods to protect, so the next wave starts as
 * soon as its pods answer. The Deployment is still watched meanwhile, and its failure ends the run.
 */
export class OverlappingWaits {
  readonly #session: Session;
  readonly #cache: LiveCache;
  readonly #watched = new Map<string, Promise<unknown>>();

  constructor(session: Session, cache: LiveCache) {
    this.#session = session;
    this.#cache = cache;
  }

  async forWave(targets: readonly Awaited[]): Promise<void> {
    const session = this.#session;
    const isNew = (target: Awaited): boolean =>
      target.ready === deploymentReadiness &&
      session.changes.get(target)?.outcome === "created" &&
      Boolean(this.#cache.peek<V1Deployment>(target)?.spec?.minReadySeconds);
    const blame = blameFirst([...this.#watched.values()], session.tuning.podGraceSeconds * 1000);
    const serving = targets.filter(isNew).map((target) => {
      const { promise, ready } = untilServing();
      // Under `--no-wait`, only a wave that later ones build on is waited for at all.
      const watching = waitUntilReady(session, this.#cache, {
        ...target,
        ready: session.wait ? ready : deploymentServing,
      }).catch(blame);
      watching.catch((error: Error) => session.abort(error));
      this.#watched.set(keyOf(target), watching);
      return Promise.race([promise, watching]);
    });
    const others = waitForAll(
      session,
      this.#cache,
      targets.filter((target) => !isNew(target)),
    ).catch(blame);
    others.catch((error: Error) => serving.length > 0 && session.abort(error));
    // At the deadline, each wait reports its last state.
    await allOrErrors([others, ...serving]);
  }

  /** Ends once every new pod has stayed ready for its `minReadySeconds`. */
  async finish(): Promise<void> {
    const isOver = (key: string): boolean => {
      const { live } = this.#cache.objects.get(key) ?? {};
      return !this.#session.wait || (live !== undefined && deploymentReadiness(live).state === "ready");
    };
    if (![...this.#watched.keys()].every(isOver)) this.#session.reporter.step("Check that the new pods stay up");
    await allOrErrors([...this.#watched.values()]);
  }
}

/**
 * For `catch`. Pods crash when a program that they need crashes, and may be judged before it. So a failure waits a while
 * for the verdicts on the Deployments of earlier waves, and gives way to a failure among them.
 */
function blameFirst(earlier: readonly Promise<unknown>[], graceMs: number): (error: unknown) => Promise<never> {
  return async (error) => {
    const patience = once(AbortSignal.timeout(Math.ceil(BLAME_IN_GRACES * graceMs)), "abort");
    const cause = await Promise.race([Promise.all(earlier), patience]).then(
      () => error,
      (failure: unknown) => (failure instanceof DeadlineError ? error : failure),
    );
    throw cause;
  };
}

/** A readiness rule for the whole roll-out, and a promise that resolves earlier, as soon as the pods answer. */
function untilServing(): { promise: Promise<void>; ready: Awaited["ready"] } {
  let serves = (): void => {};
  const promise = new Promise<void>((resolve) => (serves = resolve));
  const ready: Awaited["ready"] = (live) => {
    if (deploymentServing(live).state === "ready") serves();
    return deploymentReadiness(live);
  };
  return { promise, ready };
}
