import type { GardenContext } from "../decide/context.ts";
import type { GardenDecision } from "../decide/index.ts";
import type { JobContext } from "../objects/job-steps.ts";
import { ownerOf } from "./owner.ts";
import { LATEST } from "./store.ts";

/** What the Jobs around etcd are built from. Undefined without an etcd of ours. */
export function jobContextOf({ settings }: GardenContext, decision: GardenDecision): JobContext | undefined {
  const { etcd } = settings;
  if (!etcd || !decision.etcd) return undefined;
  const { restores, checked } = decision.etcd.state;
  const used = [etcd.given.restore?.snapshot, checked?.snapshot, checked?.file];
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
