// The table of steps. To add one, give it a name, a weight and what it does to the world.
// Each step may read `pick`, a drawn number. All are about production, and do nothing where they make no sense.
import { ENTRIES, RENAMABLE, WIDGETS } from "./imports.ts";
import { CORE, servesGardener } from "./stand-ins/api-server.ts";
import { claimOf, commit, ORDINALS, podOf } from "./stand-ins/etcd.ts";
import { newCluster, stateOf, STATES, writingKey } from "./world.ts";

const USER = "dashboard";
const HOUR_MS = 3_600_000;
const among = (list, pick) => list[pick % list.length];
const step = (weight, take) => ({ weight, take });

/** Lasting changes of production's overlay. Each gives the fields of the wish that change. */
export const EDITS = {
  drop: step(8, ({ objects }, { pick }) => ({ objects: objects.filter((entry) => entry !== among(objects, pick)) })),
  dropProjects: step(3, ({ objects }) => ({ objects: objects.filter((entry) => !/project'?$/i.test(entry)) })),
  add: step(3, ({ objects }, { pick }) => ({ objects: [...new Set([...objects, among(ENTRIES, pick)])] })),
  listGarden: step(1, ({ objects }) => ({ objects: [...new Set([...objects, "gardenProject", "gardenNamespace"])] })),
  rename: step(3, ({ objects }, { pick }) => {
    const entry = among(RENAMABLE, pick);
    return { objects: [...new Set(objects.map((one) => (one === entry ? `${one}'` : one)))] };
  }),
  empty: step(2, () => ({ objects: [] })),
  dropAdministrator: step(2, ({ administrators }) => ({ administrators: administrators.slice(1) })),
  emptyAdministrators: step(1, () => ({ administrators: [] })),
  resize: step(4, ({ memory }) => ({ memory: memory === "1Gi" ? "2Gi" : "1Gi" })),
  grow: step(1, () => ({ members: 3 })),
  rotate: step(1, ({ rotation = "" }) => ({ rotation: `${rotation}r` })),
  pasteExports: step(1, (_, { world }) => ({ restoreFrom: world.files.production })),
  restore: step(2, ({ restore = "" }, { world }) => ({ restoreFrom: world.files.production, restore: `${restore}r` })),
};

/** What the operator gets wrong in the next command alone. */
export const SLIPS = {
  forgetOverlay: step(3, () => ({ landscape: undefined })),
  swapOverlay: step(3, () => ({ landscape: "staging" })),
  swapAllButCluster: step(2, () => ({ landscape: "staging", exportsPath: "staging" })),
  stagingCluster: step(2, () => ({ cluster: "staging" })),
  spareCluster: step(2, () => ({ cluster: "spare" })),
  stagingExports: step(2, () => ({ exportsPath: "staging" })),
  newExports: step(3, () => ({ exportsPath: "new" })),
  onlyContents: step(6, () => ({ only: ["contents"] })),
  onlyControlPlane: step(3, () => ({ only: ["control-plane"] })),
};

function pickedMember({ storage, pick }) {
  const withClaims = ORDINALS.filter((one) => claimOf(storage, one));
  const ordinal = among(withClaims, pick) ?? 0;
  return { claim: claimOf(storage, ordinal), pod: podOf(storage, ordinal) };
}

function remove(storage, ...objects) {
  for (const live of objects) if (live) storage.delete(live, "fault");
}

/** What befalls production. A kill is a field of each command. */
export const FAULTS = {
  loseCluster: step(3, ({ world }) => {
    world.clusters.production = newCluster();
    world.owners = { ...world.owners, production: undefined };
  }),
  loseState: step(3, ({ storage, pick }) => remove(storage, stateOf(storage, among(Object.keys(STATES), pick)))),
  olderState: step(3, ({ world, storage, pick }) => {
    const older = among(world.formerStates.toReversed(), pick);
    if (older) storage.put(older, "fault");
  }),
  loseVolume: step(3, (context) => {
    const { claim, pod } = pickedMember(context);
    remove(context.storage, claim, pod);
  }),
  // The volume lasts for as long as its pod does.
  deleteClaim: step(3, (context) => remove(context.storage, pickedMember(context).claim)),
};

function ownedByNotes(storage) {
  const { apiVersion, kind, metadata } = storage.get("ConfigMap", "garden", "notes") ?? {};
  return { ownerReferences: metadata && [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }] };
}

function creating(apiVersion, kind, namespace, fields, ownersIn = () => ({})) {
  return ({ world, storage }) => {
    const isServed = kind !== "Widget" || storage.list("CustomResourceDefinition").length > 0;
    if (!isServed || !storage.get("Namespace", undefined, namespace) || !servesGardener(storage)) return;
    const metadata = { namespace, name: `theirs-${++world.count}-${kind.toLowerCase()}`, ...ownersIn(storage) };
    storage.create({ apiVersion, kind, metadata, ...fields }, USER);
  };
}

/** What users do in production meanwhile. No imports can bring it back. */
export const USES = {
  createSecret: step(3, creating("v1", "Secret", "garden-dev", { data: {} })),
  createWidget: step(3, creating(WIDGETS, "Widget", "garden", {})),
  createDependent: step(1, creating("v1", "ConfigMap", "garden", { data: {} }, ownedByNotes)),
  createShoot: step(1, creating(CORE, "Shoot", "garden-dev", { spec: {} })),
  describeProject: step(1, ({ storage }) => {
    for (const project of storage.list("Project")) storage.patch(project, { spec: { description: "Ours" } }, USER);
  }),
  storeRecord: step(4, ({ world, site, storage }) => {
    const record = { id: `record ${++world.count}`, key: writingKey(storage), afterRestores: world.restores };
    if (record.key && servesGardener(storage)) commit(site, ({ records }) => ({ records: [...records, record] }));
  }),
};

/** Time passes, and then every backup's turn comes. */
export const WAITS = {
  anHour: step(2, () => ({ ms: HOUR_MS, fate: "runs" })),
  tenDays: step(1, () => ({ ms: 240 * HOUR_MS, fate: "runs" })),
  backupsHang: step(2, () => ({ ms: 24 * HOUR_MS, fate: "hangs" })),
  backupsBarred: step(1, () => ({ ms: 24 * HOUR_MS, fate: "barred" })),
};

/** Each takes an `Operator`. A command that writes may be killed after `killAfter` writes, and `repeats` if it ends well. */
export const COMMANDS = {
  status: step(4, (operator) => operator.status()),
  reconcile: step(5, (operator) => operator.reconcile()),
  planAndReconcile: step(5, async (operator) => operator.reconcile({ plan: await operator.plan() })),
  confirmPlan: step(4, async (operator) => {
    const plan = await operator.plan();
    await operator.reconcile({ plan, confirmations: plan.confirmations });
  }),
  confirmRefusal: step(2, (operator) => operator.confirmingRefusal((flags) => operator.reconcile(flags))),
  plan: step(1, (operator) => operator.plan()),
  staleCodes: step(2, (operator) => operator.reconcile({ confirmations: operator.world.confirmations })),
  delete: step(1, (operator) => operator.delete()),
  confirmDelete: step(1, (operator) => operator.confirmingRefusal((flags) => operator.delete(flags))),
  purge: step(1, (operator) =>
    operator.confirmingRefusal((flags) => operator.delete({ ...flags, purge: true, force: true })),
  ),
};
