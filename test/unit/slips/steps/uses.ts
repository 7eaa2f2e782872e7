import { WIDGETS } from "../imports.ts";
import { nowText } from "../stand-ins/agent/store.ts";
import { CORE, servesGardener } from "../stand-ins/api-server.ts";
import { setTime } from "../stand-ins/clock.ts";
import { commit, raftOf } from "../stand-ins/etcd.ts";
import { isServing, letGardensWrite } from "../stand-ins/shipper.ts";
import { writingKey } from "../world.ts";
import { step } from "./step.ts";

const USER = "dashboard";
const LEASE_MS = 10_000;

function storeRecord({ world, site, storage }) {
  const record = { id: `record ${++world.count}`, key: writingKey(storage), afterRestores: world.restores };
  if (!record.key || !isServing(site)) return;
  setTime(Date.now() + LEASE_MS);
  commit(site, ({ records }) => ({ records: [...records, record] }));
  const { revision, records } = raftOf(site).data;
  world.moments = [...world.moments, { time: nowText(), revision, records }];
}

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
  storeRecord: step(8, (context) => {
    storeRecord(context);
    setTime(Date.now() + LEASE_MS);
    letGardensWrite(context.site);
  }),
  // The shipper has no time to store it before the next step.
  lastRecord: step(2, storeRecord),
};
