import { scopeOf } from "../../kube/abort.ts";
import { messageOf } from "../../kube/errors.ts";
import { SILENT } from "../reporter.ts";
import { LiveCache } from "../run/live-cache.ts";
import { withSession, type RunOptions, type Session } from "../run/session.ts";
import { Store } from "../state/store.ts";
import type { Foundation, Part } from "./parts.ts";

/** How the cluster that the first part provides stands. It is `absent` where that part is not installed. */
export type Standing = { state: "serving"; warnings: string[] } | { state: "absent" | "down"; reason: string };

async function whyNotServing(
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

async function look(session: Session, foundation: Foundation): Promise<Standing> {
  const first = await whyNotServing(session, foundation, true);
  if (first !== undefined) {
    const stored = await Store.open(session, new LiveCache(session)).then(({ current }) => current);
    const isInstalled = stored !== undefined && stored.inventory.length > 0 && foundation.isInstalled(stored.state);
    if (!isInstalled) return { state: "absent", reason: first };
    const reason = await whyNotServing(session, foundation, false);
    if (reason !== undefined) return { state: "down", reason };
  }
  return { state: "serving", warnings: await foundation.warnings(session.cluster(foundation.cluster)) };
}

/** It fails only when it is stopped. */
export async function standingOf(foundation: Foundation, options: RunOptions): Promise<Standing> {
  try {
    return await withSession(foundation.part.input, { ...options, reporter: SILENT }, (session) =>
      look(session, foundation),
    );
  } catch (error) {
    options.signal?.throwIfAborted();
    return { state: "down", reason: messageOf(error) };
  }
}

/** The part as it is before the cluster that it is provided with exists. */
export function withoutProvided({ input, provided }: Part): Part["input"] {
  return provided === undefined ? input : { ...input, empty: [...(input.empty ?? []), provided], forecast: true };
}

export function unusable({ part }: Foundation, reason: string): string {
  return `It needs what the part ${part.name} provides: ${reason}. Run reconcile on that part first.`;
}
