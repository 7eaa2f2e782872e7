import type { V1Deployment } from "@kubernetes/client-node";
import { etcdServers } from "../../../../imports/index.ts";
import { flagOf, type ClusterReader } from "../../../../kube/index.ts";
import type { Verdict } from "../../../../operation/index.ts";
import { checkServicePods, serviceAt } from "../../common/diagnosis.ts";
import { GARDENER_API_SERVER } from "./route.ts";

const subject = "etcd";

/**
 * Groundwork cannot connect to a user's etcd. It goes by etcd's Service, and by `api`: the verdicts on the Gardener
 * API.
 */
export async function checkExternalEtcd(
  runtime: ClusterReader,
  api: Promise<{ serves: boolean; verdicts: Verdict[] }>,
): Promise<Verdict[] | undefined> {
  const servers = etcdServers(flagOf(await runtime.get<V1Deployment>(GARDENER_API_SERVER), "etcd-servers") ?? "") ?? [];
  const { serves, verdicts } = await api;
  if (serves) return [{ subject, state: "ok", detail: "it answers the Gardener API server" }];

  const remedy = "This etcd is not Groundwork's. Start it, and check its address and certificates in the imports.";
  const behind = await Promise.all(
    servers.map(async (url) => checkServicePods(runtime, await serviceAt(runtime, url), remedy)),
  );
  if (behind.length > 0 && behind.every(({ length }) => length > 0)) return behind.flat();
  const signs = ["etcdserver:", ...servers.map((url) => url.replace(/^\w+:\/\/|\/$/g, ""))];
  const said = verdicts.flatMap(({ detail, log = [] }) => [detail, ...log]);
  const log = said.filter((line) => signs.some((sign) => line.includes(sign)));
  const detail = `the Gardener API server cannot use ${servers.join(", ")}`;
  return log.length > 0 ? [{ subject, state: "broken", detail, log, remedy }] : undefined;
}
