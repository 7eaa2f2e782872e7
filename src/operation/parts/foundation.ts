import { scopeOf } from "../../kube/abort.ts";
import { messageOf } from "../../kube/errors.ts";
import { Failure } from "../model/failure.ts";
import {
  givenIdentity,
  identityConflict,
  refuseDroppedIdentity,
  storedIdentity,
} from "../ownership/identity-import.ts";
import { WrongCluster } from "../model/refusal.ts";
import { SILENT } from "../model/reporter.ts";
import { LiveCache } from "../session/live-cache.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "../session/session.ts";
import { Store } from "../state/store.ts";
import { unreachableReason } from "../session/reachability.ts";
import { droppedPartWarnings } from "../model/later-parts.ts";
import type { Foundation, Part } from "./list.ts";

/** Whether the garden, which the first part provides, can be used. */
export type GardenAvailability =
  /** `installed` names the later parts that are installed in it. */
  | { state: "serving"; warnings: string[]; installed: readonly string[] }
  /** The first part is not installed. `leftBehind` names the later parts that are still installed. */
  | { state: "absent"; reason: string; leftBehind?: readonly string[] }
  | { state: "down"; reason: string }
  /** The garden belongs to another landscape than the imports describe. */
  | { state: "foreign"; reason: string };

async function notServingReason(
  session: Session,
  { cluster, serves }: Foundation,
  once: boolean,
): Promise<string | undefined> {
  const scope = scopeOf(session.signal);
  const timeoutMs = 2 * session.tuning.requestTimeoutSeconds * 1000;
  let reason = `the ${session.label(cluster)} gave no answer`;
  scope.abortAfter(2 * timeoutMs, () => new Error(reason));
  const asked = session
    .cluster(cluster)
    .with({ signal: scope.signal, timeoutMs, urgent: once, onRetry: (text) => (reason = text) });
  try {
    return (await asked.serves(serves.apiVersion, serves.kind)) ? undefined : `${serves.apiVersion} is not served`;
  } catch (error) {
    session.signal.throwIfAborted();
    return session.redactor.redact(messageOf(error));
  } finally {
    scope.end();
  }
}

/** Throws unless the imports, the state and the provided cluster agree on which landscape this is. */
function checkIdentity(
  session: Session,
  store: Store,
  provided?: { label: string; identity: string | undefined },
): void {
  refuseDroppedIdentity(session, store, provided?.identity);
  const claims = [
    { identity: storedIdentity(session, store), source: `the state in the ${session.label("runtime")}` },
    { identity: provided?.identity, source: `the ${provided?.label}` },
    { identity: givenIdentity(session), source: "the import identity" },
  ];
  const conflict = identityConflict(claims);
  if (conflict) throw new WrongCluster(conflict);
}

async function look(session: Session, foundation: Foundation): Promise<GardenAvailability> {
  const { laterParts } = session.input;
  const provided = session.cluster(foundation.cluster);
  const [store, first] = await Promise.all([
    Store.open(session, new LiveCache(session)),
    notServingReason(session, foundation, true),
  ]);
  checkIdentity(session, store);
  if (first !== undefined) {
    const { current: stored } = store;
    const isInstalled = stored !== undefined && stored.inventory.length > 0 && foundation.isInstalled(stored.state);
    if (!isInstalled) return { state: "absent", reason: first, leftBehind: await leftBehindIn(session, store) };
    const reason = await notServingReason(session, foundation, false);
    if (reason !== undefined) return { state: "down", reason };
  }
  const [identity, installed = []] = await Promise.all([
    foundation.identityIn?.(provided),
    laterParts?.installedIn(provided),
  ]);
  checkIdentity(session, store, { label: provided.label, identity });
  const warnings = droppedPartWarnings(installed, laterParts?.listed ?? []);
  return { state: "serving", warnings, installed: installed.map(({ name }) => name) };
}

/** The later parts that are known to be installed. */
export function installedParts(garden: GardenAvailability): readonly string[] {
  if (garden.state === "serving") return garden.installed;
  return garden.state === "absent" ? (garden.leftBehind ?? []) : [];
}

/**
 * The later parts that are still installed. A garden that the first part ran itself is gone with that part, so then
 * only the state knows them.
 */
async function leftBehindIn(session: Session, store: Store): Promise<readonly string[] | undefined> {
  const { laterParts } = session.input;
  if (!laterParts || session.deployedClusters.includes(laterParts.cluster)) return store.marks?.leftBehind;
  const installed = await laterParts
    .installedIn(session.cluster(laterParts.cluster).with({ urgent: true }))
    .catch(() => undefined);
  return installed?.map(({ name }) => name) ?? store.marks?.leftBehind;
}

/** For commands that only read: why the runtime cluster holds another landscape than these imports describe. */
export async function otherLandscapeReason(input: RunInput, options: RunOptions): Promise<string | undefined> {
  if (!input.format.identity?.imported) return undefined;
  try {
    return await withSession(input, { ...options, reporter: SILENT }, async (session) => {
      if (await unreachableReason(session, "runtime")) return undefined;
      return void checkIdentity(session, await Store.open(session, new LiveCache(session)));
    });
  } catch (error) {
    return isWrongCluster(error) ? messageOf(error) : undefined;
  }
}

function isWrongCluster(error: unknown): boolean {
  return error instanceof Failure && error.cause instanceof WrongCluster;
}

/** Checks whether the garden can be used. It throws only when the run is stopped. */
export async function gardenAvailability(foundation: Foundation, options: RunOptions): Promise<GardenAvailability> {
  try {
    return await withSession(foundation.part.input, { ...options, reporter: SILENT }, (session) =>
      look(session, foundation),
    );
  } catch (error) {
    options.signal?.throwIfAborted();
    return { state: isWrongCluster(error) ? "foreign" : "down", reason: messageOf(error) };
  }
}

/** The part's input for the time before its garden exists. */
export function withoutProvided({ input, provided }: Part): Part["input"] {
  return provided === undefined ? input : { ...input, empty: [...(input.empty ?? []), provided], forecast: true };
}

/** Why a later part cannot work on the garden. */
export function unusableReason(
  { part }: Foundation,
  garden: Exclude<GardenAvailability, { state: "serving" }>,
): string {
  if (garden.state === "foreign") return garden.reason;
  return `This part needs the garden, which the part ${part.name} provides, but the garden cannot be used: ${garden.reason}. Run reconcile --only ${part.name} first.`;
}
