// Checks that the configuration files of several programs have in common.
import { isIP } from "node:net";
import type { LeaderElection } from "../../../../../schemas/gardener/types.ts";
import { readDuration, type FieldPath, type Findings } from "../../../../imports/index.ts";
import { canonicalAddress } from "../../../../pki/index.ts";

/** A Lease keeps its duration as 32 bits of seconds. */
const LONGEST_LEASE_SECONDS = 2 ** 31 - 1;
export const SET_BY_GROUNDWORK = "must be absent: Groundwork sets it";

export function checkListeners<Name extends string>(
  server: Record<NoInfer<Name>, { bindAddress?: string; port: number }>,
  names: Name[],
  path: FieldPath,
  findings: Findings,
): void {
  for (const name of names) {
    const { bindAddress, port } = server[name];
    const first = names.find((other) => server[other].port === port);
    if (first !== name) findings.error([...path, name, "port"], `is ${port}, which is also the port of ${first}`);
    const address = bindAddress?.toLowerCase() === "localhost" ? "127.0.0.1" : bindAddress;
    if (address && !isIP(address)) {
      findings.error([...path, name, "bindAddress"], "must be an IP address, such as 0.0.0.0");
    } else if (name !== "metrics" && /^(127\.|::1$)/.test(canonicalAddress(address ?? ""))) {
      findings.error(
        [...path, name, "bindAddress"],
        "must not be a loopback address: it is called from outside the pod",
      );
    }
  }
}

export function checkLeaderElection(election: LeaderElection, path: FieldPath, findings: Findings): void {
  if (election.resourceLock !== "leases") {
    findings.warn([...path, "resourceLock"], "becomes leases: Kubernetes has dropped the other kinds of lock");
    election.resourceLock = "leases";
  }
  if (!election.leaderElect) return;
  const [lease, renew, retry] = (["leaseDuration", "renewDeadline", "retryPeriod"] as const).map((field) =>
    readDuration(election[field], [...path, field], findings, "1ms", LONGEST_LEASE_SECONDS),
  );
  if (lease && renew && lease <= renew) {
    findings.error([...path, "leaseDuration"], `must be longer than renewDeadline, which is ${election.renewDeadline}`);
  }
  // The client adds up to a fifth to each wait.
  if (renew && retry && renew <= retry * 1.2) {
    findings.error(
      [...path, "renewDeadline"],
      `must be more than 1.2 times retryPeriod, which is ${election.retryPeriod}`,
    );
  }
}
