import { messageOf } from "../../kube/errors.ts";
import type { Links, Probe, Verdict } from "../model/diagnosis.ts";

export interface Link {
  name: string;
  /**
   * `unchecked` means that no fault was found in this link, but another link's fault kept a part of it from being
   * checked.
   */
  state: Verdict["state"] | "unchecked";
  checks: Verdict[];
}

export type Cause = Verdict & { link: string };

/** Ends a probe without a verdict, because another verdict already says that the cluster does not answer. */
export class ClusterUnreachable extends Error {}

const GRAVEST_FIRST = ["broken", "degraded", "unknown"] as const;

/** A later part may add probes to a link of the control plane. */
export function joinedByName(all: readonly Links[]): Map<string, Probe[]> {
  const joined = new Map<string, Probe[]>();
  for (const [name, probes] of all.flatMap((some) => Object.entries(some)))
    joined.set(name, [...(joined.get(name) ?? []), ...probes]);
  return joined;
}

/** Runs a link's probes side by side. It never fails. */
export async function checkLink(name: string, probes: readonly Probe[]): Promise<Link> {
  const run = async (probe: Probe): Promise<Verdict[] | undefined> => {
    try {
      return await probe();
    } catch (error) {
      return error instanceof ClusterUnreachable
        ? undefined
        : [{ subject: name, state: "unknown", detail: messageOf(error) }];
    }
  };
  const results = await Promise.all(probes.map(run));
  const all = results.flatMap((verdicts) => verdicts ?? []);
  const checks = [...new Map(all.map((check) => [`${check.subject} ${check.detail}`, check])).values()];
  const gravest = GRAVEST_FIRST.find((state) => checks.some((check) => check.state === state));
  return { name, state: gravest ?? (results.includes(undefined) ? "unchecked" : "ok"), checks };
}

/**
 * The first broken check. A degraded check ranks after every broken one: something that still serves does not cause an
 * outage.
 */
export function causeOf(links: readonly Link[]): Cause | undefined {
  const all = links.flatMap(({ name, checks }) => checks.map((check) => ({ link: name, ...check })));
  const cause = GRAVEST_FIRST.map((state) => all.find((check) => check.state === state)).find(Boolean);
  // A link that could not be checked does not count as healthy, even if no fault explains why.
  const unchecked = links.find(({ state }) => state === "unchecked")?.name;
  if (cause || unchecked === undefined) return cause;
  return { link: unchecked, subject: unchecked, state: "unknown", detail: "a part of it could not be checked" };
}
