import { apiServiceNames, SEED, SUPPORTED_MINORS } from "../../../../gardener-api/index.ts";
import { conditionOf, describeRef, hasStatus, messageOf, type Cluster } from "../../../../kube/index.ts";
import type { Examination, Verdict } from "../../../../operation/index.ts";
import { apiServiceRef } from "../names.ts";
import { isAvailable } from "../observe/installation.ts";

export const API_SERVICES = apiServiceNames({ minor: SUPPORTED_MINORS.oldest }).map(apiServiceRef);

const REMEDY =
  "Run reconcile, which repairs the Service, the APIServices and their trust. If that changes nothing, check the " +
  "network policies between the garden's kube-apiserver and the Gardener API server.";

export async function checkApiServices(garden: Cluster, { isListed }: Examination): Promise<Verdict[]> {
  const found = await Promise.all(API_SERVICES.map(async (ref) => ({ ref, live: await garden.get(ref) })));
  // Which APIServices an installation has depends on its version.
  const wanted = found.filter(({ ref, live }) => live ?? isListed(ref));
  const faults = wanted.filter(({ live }) => !isAvailable(live));
  const [first] = faults;
  const count = `${wanted.length - faults.length} of ${wanted.length} are available`;
  if (wanted.length === 0) return [{ subject: "APIServices", state: "broken", detail: "none exists", remedy: REMEDY }];
  if (!first) return [{ subject: "APIServices", state: "ok", detail: count }];
  const { reason, message = "it has no status" } = (first.live && conditionOf(first.live, "Available")) ?? {};
  const why = first.live ? [reason, message].filter(Boolean).join(": ") : "it does not exist";
  return [{ subject: describeRef(first.ref), state: "broken", detail: `${why} (${count})`, remedy: REMEDY }];
}

/** An available APIService proves neither that the garden trusts the certificate nor that etcd answers. */
export async function checkRequest(garden: Cluster): Promise<Verdict[]> {
  const subject = "Gardener API";
  try {
    await garden.page({ ...SEED, limit: 1, metadataOnly: true });
    return [{ subject, state: "ok", detail: "it lists Seeds" }];
  } catch (error) {
    if (hasStatus(error, 403)) throw error;
    return [{ subject, state: "broken", detail: messageOf(error), remedy: REMEDY }];
  }
}
