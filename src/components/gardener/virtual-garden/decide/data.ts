// Whether data exists or has existed, and what may therefore be done. etcd never starts empty over it.
import { amountOf, describeRef, refOf } from "../../../../kube/index.ts";
import { Refusal } from "../../../../operation/index.ts";
import { describeStore } from "../backup/store.ts";
import { HOW_TO_RESTORE } from "../etcd/converge.ts";
import { hasQuorum, recordedMembers } from "../etcd/view.ts";
import { at } from "../names.ts";
import type { LiveEtcd } from "../observe/index.ts";
import { restoresOn } from "../restore/record.ts";
import type { EtcdImports } from "../settings/index.ts";
import type { CheckedSnapshot, EtcdState } from "../state.ts";
import type { GardenContext } from "./context.ts";

/** A busy landscape takes days to write this many revisions. */
const REVISION_STEP = 100_000_000;
const START_ANEW =
  "To start with an empty garden, run delete --purge, leave restoreFrom out, and name an empty backup store.";

export interface DataDecision {
  state: Pick<EtcdState, "founded" | "revision" | "restores" | "checked">;
  /** The request, if it is yet to be done. */
  restore: EtcdImports["restore"];
}

/** A part that an installation has, or has not, stays so: its data would otherwise be left behind in silence. */
export function checkParts({
  settings,
  stored,
  restored,
  predecessor,
}: Pick<GardenContext, "stored" | "restored" | "predecessor"> & {
  settings: Partial<GardenContext["settings"]>;
}): void {
  const before = stored ?? restored;
  for (const [part, field] of [
    ["etcd", "etcd"],
    ["kubernetes", "kubeAPIServer"],
  ] as const) {
    if (before?.[part] && !settings[part]) {
      throw new Refusal(
        `virtualGarden.${field}: this installation has it, and that cannot change. Put it back into the imports.`,
      );
    }
  }
  if (settings.kubernetes && !before?.kubernetes && (predecessor ?? before) !== undefined) {
    throw new Refusal(
      `virtualGarden.kubeAPIServer: an installation exists (${predecessor ?? "its state"}), and the keys of its kube-apiserver are not known. ` +
        "If Groundwork deployed that, paste the last exports into the import restoreFrom; otherwise name it in virtualGarden.kubeconfig.",
    );
  }
}

/** A trial counts for as long as its restore is asked for. After the restore, it names the files that backups keep. */
function stillChecked(checked: CheckedSnapshot | undefined, { restore, backup }: EtcdImports, done: readonly string[]) {
  if (!checked || done.includes(checked.id)) return checked;
  const store = describeStore(restore?.from ?? backup ?? {});
  const isAsked = restore?.id === checked.id && restore.snapshot === checked.snapshot && store === checked.store;
  return isAsked ? checked : undefined;
}

function checkSize({ stored, findings }: GardenContext, given: EtcdImports, live: LiveEtcd): void {
  const members = Math.max(stored?.etcd?.replicas ?? 1, recordedMembers(live.view).length);
  if (given.replicas < members) findings.error(at("etcd", "replicas"), "is 1, and etcd cannot shrink from 3 members");
}

function checkVolumes(
  { findings }: GardenContext,
  { storage, storageClassName }: EtcdImports,
  { claims: [first] }: LiveEtcd,
): void {
  const { storageClassName: liveClass, resources } = first?.spec ?? {};
  if (first && storageClassName !== undefined && storageClassName !== liveClass) {
    findings.error(
      at("etcd", "storageClassName"),
      `cannot change: ${describeRef(refOf(first))} has ${liveClass ?? "none"}`,
    );
  }
  const size = resources?.requests?.storage;
  if (amountOf(size) > amountOf(storage))
    findings.warn(at("etcd", "storage"), `is less than the volume's ${size}, which cannot shrink`);
}

export function decideData(context: GardenContext, given: EtcdImports, live: LiveEtcd): DataDecision {
  const { stored, restored, predecessor } = context;
  const { view, claims } = live;
  const earlier = [stored?.etcd, restored?.etcd].flatMap((one) => one ?? []);
  const claim = claims.find((one) => one !== undefined);
  if (claim && earlier.length === 0) {
    throw new Refusal(
      `${describeRef(refOf(claim))} holds the data of a garden whose keys are not known. Paste the last exports into the ` +
        "import restoreFrom, or put a backup of the state back. To give that data up, delete the claims.",
    );
  }

  const noted = [live.restores ?? [], restoresOn(live.bootstrap), restoresOn(claims[0])];
  const restores = [...new Set([...earlier.flatMap((one) => one.restores), ...noted.flat()])];
  const restore = given.restore && !restores.includes(given.restore.id) ? given.restore : undefined;
  if (restore && !restore.from && !given.backup)
    context.findings.error(at("etcd", "restore", "from"), "is required, because this garden has no backup store");
  const foreign = earlier.length === 0 && (predecessor ?? stored) !== undefined;
  const founded =
    foreign ||
    restore !== undefined ||
    earlier.some((one) => one.founded) ||
    view.bootstrap.state === "existing" ||
    view.members.some((one) => one.claim?.mark !== undefined);
  if (founded && !restore && !claim && !hasQuorum(view)) {
    const whose = foreign
      ? `An installation exists (${predecessor ?? "its state"}), and its data is not in an etcd of ours`
      : "etcd has held data, and none of its volumes is left";
    const used = given.restore ? `, under another id than ${given.restore.id}, which is done` : "";
    throw new Refusal(`${whose}. To get it back, ${HOW_TO_RESTORE}${used}. ${START_ANEW}`);
  }
  if (!restore) checkSize(context, given, live);
  checkVolumes(context, given, live);

  const seen = view.members.map(({ answer }) => Math.ceil((answer?.revision ?? 0) / REVISION_STEP) * REVISION_STEP);
  const revision = Math.max(...seen, ...earlier.map((one) => one.revision ?? 0));
  const checked = stillChecked(stored?.etcd?.checked, given, restores);
  return { state: { ...(founded && { founded }), ...(revision > 0 && { revision }), restores, checked }, restore };
}
