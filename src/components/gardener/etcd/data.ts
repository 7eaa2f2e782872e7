// Decides whether etcd starts empty, joins its existing data, or is restored. An etcd that has held data never starts
// empty.
import { amountOf, describeRef, refOf } from "../../../kube/index.ts";
import { Refusal, type Loss } from "../../../operation/index.ts";
import { gardenField } from "../common/names.ts";
import type { EtcdContext } from "./context.ts";
import { HOW_TO_GET_LATEST, HOW_TO_GIVE_KEYS } from "./members/remedies.ts";
import { hasQuorum, recordedMembers } from "./members/view.ts";
import type { LiveEtcd } from "./observe.ts";
import { CLAIM_MARK } from "./names.ts";
import { endangeredData } from "./restore/claims.ts";
import { givenUpBy, presentDataOf } from "./restore/given-up.ts";
import { decideRestore, type PendingRestore, type RestoreDecision } from "./restore/progress.ts";
import type { EtcdImports } from "./settings.ts";
import type { EtcdState } from "./state.ts";

/** A busy landscape takes days to write this many revisions. */
const REVISION_STEP = 100_000_000;
const START_ANEW =
  "To start with an empty garden, run delete --purge, give no earlier exports, and name an empty backup store.";

export interface DataDecision {
  state: Pick<EtcdState, "founded" | "revision"> & RestoreDecision["state"];
  /** The restore that this run carries out. */
  restore: PendingRestore | undefined;
  /** What that restore gives up, as far as it is known before its trial. */
  restoreLosses: Loss[];
}

/** Only a restore from a store can make etcd smaller. A survivor may be any of the three members. */
function checkReplicas(
  { stored, findings }: EtcdContext,
  given: EtcdImports,
  live: LiveEtcd,
  restore: PendingRestore | undefined,
): void {
  if (restore && !restore.isResumed && !restore.wantsSurvivor) return;
  const recorded = restore?.isResumed ? 1 : recordedMembers(live.view).length;
  if (given.replicas < Math.max(stored?.etcd?.replicas ?? 1, recorded))
    findings.error(gardenField("etcd", "replicas"), "is 1, and etcd cannot shrink from 3 members");
}

/** A half-done restore has had its confirmations, and any run must be able to finish it. */
function lossesOf(restore: PendingRestore | undefined, { settings }: EtcdContext, live: LiveEtcd): Loss[] {
  if (!restore || restore.isResumed) return [];
  const { restoreToConfirm } = settings;
  const givenUp = restoreToConfirm && givenUpBy(restore.request, restoreToConfirm.point, presentDataOf(live.view));
  return [...(givenUp ? [givenUp] : []), ...endangeredData(live)];
}

function checkVolumes(
  { findings }: EtcdContext,
  { storage, storageClassName }: EtcdImports,
  { claims: [first] }: LiveEtcd,
): void {
  const { storageClassName: liveClass, resources } = first?.spec ?? {};
  if (first && storageClassName !== undefined && storageClassName !== liveClass) {
    findings.error(
      gardenField("etcd", "storageClassName"),
      `cannot change: ${describeRef(refOf(first))} has ${liveClass ?? "none"}`,
    );
  }
  const size = resources?.requests?.storage;
  if (amountOf(size) > amountOf(storage))
    findings.warn(gardenField("etcd", "storage"), `is less than the volume's ${size}, which cannot shrink`);
}

export function decideData(context: EtcdContext, given: EtcdImports, live: LiveEtcd): DataDecision {
  const { stored, restored, predecessor } = context;
  const { view, claims } = live;
  const earlier = [stored?.etcd, restored?.etcd].flatMap((state) => state ?? []);
  const claim = claims.find((live) => live !== undefined && live.metadata.annotations?.[CLAIM_MARK] !== "spare");
  if (claim && earlier.length === 0) {
    throw new Refusal(
      `${describeRef(refOf(claim))} holds the data of a garden whose keys are not known. To keep it, ` +
        `${HOW_TO_GIVE_KEYS}. Or put a backup of the state back. To give that data up, delete the claims.`,
    );
  }

  const { state, restore } = decideRestore(
    given,
    { stored: stored?.etcd, restored: restored?.etcd },
    live,
    context.findings,
  );
  const foreign = earlier.length === 0 && (predecessor ?? stored) !== undefined;
  const founded =
    foreign ||
    restore !== undefined ||
    earlier.some(({ founded }) => founded) ||
    view.bootstrap.state === "existing" ||
    view.members.some((member) => member.claim?.mark !== undefined);
  if (founded && !restore && !claim && !hasQuorum(view)) {
    const whose = foreign
      ? `An installation exists (${predecessor ?? "its state"}), and its data is not in an etcd of ours`
      : "etcd has held data, and none of its volumes is left";
    const used = given.restore
      ? ` The restore ${given.restore.id} in the imports is finished, and does not run again.`
      : "";
    throw new Refusal(`${whose}. To get it back, ${HOW_TO_GET_LATEST}.${used} ${START_ANEW}`);
  }
  checkReplicas(context, given, live, restore);
  checkVolumes(context, given, live);

  const seen = view.members.map(({ answer }) => Math.ceil((answer?.revision ?? 0) / REVISION_STEP) * REVISION_STEP);
  const revision = Math.max(...seen, ...earlier.map(({ revision = 0 }) => revision));
  return {
    state: { ...(founded && { founded }), ...(revision > 0 && { revision }), ...state },
    restore,
    restoreLosses: lossesOf(restore, context, live),
  };
}
