// The members' claims during a restore.
import type { V1PersistentVolumeClaim } from "@kubernetes/client-node";
import { describeRef, ignoring, type Live } from "../../../../kube/index.ts";
import type { Effect, Loss, TaskContext } from "../../../../operation/index.ts";
import { runtimeRef } from "../../common/names.ts";
import { claimSpec, volumeClaim } from "../volume-claim.ts";
import { ORDINALS, type EtcdObjects, type EtcdView } from "../members/view.ts";
import { describeVolumeFault } from "../members/volumes.ts";
import { CLAIM_MARK, claimRef, memberName, PREPARING_MARK } from "../names.ts";
import type { EtcdSettings } from "../settings.ts";

export type Claim = Live<V1PersistentVolumeClaim>;

/** No new pod can mount a claim that is being deleted, or that has lost its volume. */
export function isUsable(claim: Claim | undefined): claim is Claim {
  return claim !== undefined && !claim.metadata.deletionTimestamp && claim.status?.phase !== "Lost";
}

/** Without a token: whether the volume may hold a folder of any unfinished restore. */
export function takesPart(claim: Claim | undefined, token?: string): boolean {
  const mark = claim?.metadata.annotations?.[PREPARING_MARK];
  return mark !== undefined && mark === (token ?? mark);
}

/** `null` removes an annotation. */
export function annotate(
  task: TaskContext<unknown>,
  live: Live<object>,
  annotations: Record<string, string | null>,
): Promise<Live> {
  return task.write("runtime").patch(live, { metadata: { annotations } });
}

/**
 * The first member's claim, which is created unless the StatefulSet has just done that. Until the restore has installed
 * its data, the claim is `spare`, and so does not pass for the garden's data.
 */
export async function newFirstClaim(task: TaskContext<unknown>, etcd: EtcdSettings, token: string): Promise<Claim> {
  const annotations = { [CLAIM_MARK]: "spare", [PREPARING_MARK]: token };
  const live = await task.read("runtime").get(claimRef(0));
  if (live) return annotate(task, live, annotations);
  const claim = volumeClaim(claimRef(0).name, "etcd", claimSpec(etcd));
  return task.write("runtime").create({ ...claim, metadata: { ...claim.metadata, annotations } });
}

/** With etcd stopped: waits until the claims that cannot be used are gone. `givenUp` are the UIDs of the Bound ones. */
export async function removeUnusableClaims(task: TaskContext<unknown>, givenUp: readonly string[]): Promise<void> {
  await task.waitUntil({}, async () => {
    const claims = await Promise.all(ORDINALS.map((ordinal) => task.read("runtime").get<Claim>(claimRef(ordinal))));
    const going = claims
      .flatMap((claim) => claim ?? [])
      .filter((claim) => givenUp.includes(claim.metadata.uid) || !isUsable(claim));
    for (const claim of going.filter(({ metadata }) => !metadata.deletionTimestamp))
      await task.write("runtime").delete(claim).catch(ignoring(409));
    return going[0] && `waiting for the claim ${going[0].metadata.name} to go`;
  });
}

/** The data that lasts only as long as a member's pod, and so goes when the restore stops etcd. */
export function endangeredData({ view, pods }: Pick<EtcdObjects, "pods"> & { view: EtcdView }): Loss[] {
  return view.members.flatMap(({ ordinal, volumeFault, pod }) => {
    if (!volumeFault || !(pod?.running || pod?.crashing)) return [];
    const text =
      `The restore stops ${memberName(ordinal)}, and ${describeVolumeFault(ordinal, volumeFault)}. That member's data ` +
      "would be gone for good. To keep it, set persistentVolumeReclaimPolicy: Retain on its PersistentVolume first.";
    return { text, subject: `${describeRef(claimRef(ordinal))} ${pods[ordinal]?.metadata.uid}` };
  });
}

/** What a restore may write to the claims. */
export function claimEffects(): Effect[] {
  const first = runtimeRef(claimRef(0));
  return [
    { ...first, action: "create", detail: "a volume for the restored data", possible: true },
    ...ORDINALS.flatMap((ordinal): Effect[] => {
      const place = { ...runtimeRef(claimRef(ordinal)), possible: true };
      const dataSafe = "it holds no data, or the run asks for a confirmation that names it";
      return [
        { ...place, action: "change", detail: "note the volume's part in the restore" },
        { ...place, action: "delete", detail: "replace a volume that cannot be used", dataSafe },
      ];
    }),
  ];
}
