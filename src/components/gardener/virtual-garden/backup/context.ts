import type { GardenContext } from "../decide/context.ts";
import type { GardenDecision } from "../decide/index.ts";
import type { JobContext } from "../objects/job-steps.ts";
import { ownerOf } from "./owner.ts";
import { checkedCopy, LATEST } from "./store.ts";

/** What the Jobs around etcd are built from. Undefined without an etcd of ours. */
export function jobContextOf({ settings }: GardenContext, decision: GardenDecision): JobContext | undefined {
  const { etcd } = settings;
  if (!etcd || !decision.etcd) return undefined;
  const { restores, checked } = decision.etcd.state;
  const { restore: request } = etcd.given;
  // An older state may have been put back, so the request names its copy too.
  const used = [request?.snapshot, request && checkedCopy(request), checked?.snapshot, checked?.file];
  return {
    settings,
    etcd,
    version: decision.etcd.version.version,
    owner: ownerOf(decision),
    storeUnmarked: decision.storeUnmarked,
    lastRestore: restores.at(-1),
    keptFiles: [...new Set(used.flatMap((name) => (name === undefined || name === LATEST ? [] : name)))],
  };
}
