// Decides whether etcd starts empty, joins its existing data, or is restored. An etcd that has held data never starts
// empty.
import { amountOf, describeRef, refOf } from "../../../kube/index.ts";
import { Refusal } from "../../../operation/index.ts";
import { gardenField } from "../common/names.ts";
import type { EtcdContext } from "./context.ts";
import { HOW_TO_RESTORE } from "./members/remedies.ts";
import { hasQuorum, recordedMembers } from "./members/view.ts";
import type { LiveEtcd } from "./observe.ts";
import { findPendingRestore } from "./restore/sequence.ts";
import { keptTrialResult } from "./restore/trial.ts";
import type { EtcdImports, RestoreRequest } from "./settings.ts";
import type { EtcdState } from "./state.ts";

/** A busy landscape takes days to write this many revisions. */
const REVISION_STEP = 100_000_000;
const START_ANEW =
  "To start with an empty garden, run delete --purge, leave restoreFrom out, and name an empty backup store.";

export interface DataDecision {
  state: Pick<EtcdState, "founded" | "revision" | "restores" | "checked">;
  /** The requested restore, unless it is finished. */
  restore: RestoreRequest | undefined;
}

function checkReplicas({ stored, findings }: EtcdContext, given: EtcdImports, live: LiveEtcd): void {
  const members = Math.max(stored?.etcd?.replicas ?? 1, recordedMembers(live.view).length);
  if (given.replicas < members)
    findings.error(gardenField("etcd", "replicas"), "is 1, and etcd cannot shrink from 3 members");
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
  const claim = claims.find((live) => live !== undefined);
  if (claim && earlier.length === 0) {
    throw new Refusal(
      `${describeRef(refOf(claim))} holds the data of a garden whose keys are not known. Paste the last exports into the ` +
        "import restoreFrom, or put a backup of the state back. To give that data up, delete the claims.",
    );
  }

  const { finished: restores, pending: restore } = findPendingRestore(given, earlier, live, context.findings);
  const foreign = earlier.length === 0 && (predecessor ?? stored) !== undefined;
  const founded =
    foreign ||
    restore !== undefined ||
    earlier.some((state) => state.founded) ||
    view.bootstrap.state === "existing" ||
    view.members.some((member) => member.claim?.mark !== undefined);
  if (founded && !restore && !claim && !hasQuorum(view)) {
    const whose = foreign
      ? `An installation exists (${predecessor ?? "its state"}), and its data is not in an etcd of ours`
      : "etcd has held data, and none of its volumes is left";
    const used = given.restore ? `, under another id than ${given.restore.id}, because that restore is finished` : "";
    throw new Refusal(`${whose}. To get it back, ${HOW_TO_RESTORE}${used}. ${START_ANEW}`);
  }
  if (!restore) checkReplicas(context, given, live);
  checkVolumes(context, given, live);

  const seen = view.members.map(({ answer }) => Math.ceil((answer?.revision ?? 0) / REVISION_STEP) * REVISION_STEP);
  const revision = Math.max(...seen, ...earlier.map((state) => state.revision ?? 0));
  const checked = keptTrialResult(stored?.etcd?.checked, given, restores);
  return { state: { ...(founded && { founded }), ...(revision > 0 && { revision }), restores, checked }, restore };
}
