import { messageOf } from "../../kube/errors.ts";
import type { Probe, Verdict } from "../model/diagnosis.ts";

export interface Link {
  name: string;
  /** It is `unchecked` if nothing was found wrong with it, and a fault of another link hides a part of it. */
  state: Verdict["state"] | "unchecked";
  checks: Verdict[];
}

export type Cause = Verdict & { link: string };

/** Ends a probe in silence, since the cluster's absence is named elsewhere. */
export class ClusterAway extends Error {}

const GRAVEST_FIRST = ["broken", "degraded", "unknown"] as const;

/** Runs a link's probes side by side. It never fails. */
export async function checkLink(name: string, probes: readonly Probe[]): Promise<Link> {
  const run = async (probe: Probe): Promise<Verdict[] | undefined> => {
    try {
      return await probe();
    } catch (error) {
      return error instanceof ClusterAway ? undefined : [{ subject: name, state: "unknown", detail: messageOf(error) }];
    }
  };
  const results = await Promise.all(probes.map(run));
  const all = results.flatMap((verdicts) => verdicts ?? []);
  const checks = [...new Map(all.map((check) => [`${check.subject} ${check.detail}`, check])).values()];
  const gravest = GRAVEST_FIRST.find((state) => checks.some((check) => check.state === state));
  return { name, state: gravest ?? (results.includes(undefined) ? "unchecked" : "ok"), checks };
}

/** The first check that is broken. What still serves is not the cause of an outage further on, and so ranks after it. */
export function causeOf(links: readonly Link[]): Cause | undefined {
  const all = links.flatMap(({ name, checks }) => checks.map((check) => ({ link: name, ...check })));
  const cause = GRAVEST_FIRST.map((state) => all.find((check) => check.state === state)).find(Boolean);
  // A link that nobody has looked at does not hold, even if no fault explains that.
  const unchecked = links.find(({ state }) => state === "unchecked")?.name;
  if (cause || unchecked === undefined) return cause;
  return { link: unchecked, subject: unchecked, state: "unknown", detail: "a part of it could not be checked" };
}
