import { filesIn, outageOf } from "../stand-ins/agent/store.ts";
import { claimOf, deathOf, ORDINALS, podOf } from "../stand-ins/etcd.ts";
import { newCluster, stateOf, STATES, STORE } from "../world.ts";
import { among, step } from "./step.ts";

function membersOf({ storage, pick }) {
  const members = ORDINALS.map((ordinal) => ({ claim: claimOf(storage, ordinal), pod: podOf(storage, ordinal) }));
  const withClaims = members.filter(({ claim }) => claim);
  const picked = among(withClaims, pick);
  return { picked: picked ?? {}, others: withClaims.filter((member) => member !== picked) };
}

function remove(storage, ...objects) {
  for (const live of objects) if (live) storage.delete(live, "fault");
}

function kill({ world, storage }, claim) {
  if (claim) world.disk.set(deathOf(claim), {});
  storage.unsettled.add("Pod");
}

/** `change` gives the new entry of a snapshot or a file of changes, or nothing if the file is lost. */
function changingFile(change) {
  return ({ world, pick }) => {
    const files = filesIn(world.disk, STORE).filter(({ content }) => content.records);
    const file = among(files.toReversed(), pick);
    if (!file) return;
    const path = `${STORE}/${file.name}`;
    if (change) world.disk.set(path, change(file));
    else world.disk.delete(path);
    world.hasUnseenDamage = true;
  };
}

/** What befalls production. A kill is a field of each command. */
export const FAULTS = {
  loseCluster: step(4, ({ world }) => {
    world.clusters.production = newCluster();
    world.owners = { ...world.owners, production: undefined };
    world.begun = { ...world.begun, production: undefined };
  }),
  loseState: step(3, ({ storage, pick }) => remove(storage, stateOf(storage, among(Object.keys(STATES), pick)))),
  olderState: step(3, ({ world, storage, pick }) => {
    const older = among(world.formerStates.toReversed(), pick);
    if (older) storage.put(older, "fault");
  }),
  loseVolume: step(3, (context) => remove(context.storage, ...Object.values(membersOf(context).picked))),
  // The volume lasts for as long as its pod does.
  deleteClaim: step(3, (context) => remove(context.storage, membersOf(context).picked.claim)),
  deadDisk: step(1, (context) => kill(context, membersOf(context).picked.claim)),
  // In these two, the picked member is the only survivor.
  loseOtherVolumes: step(3, (context) => remove(context.storage, ...membersOf(context).others.flatMap(Object.values))),
  otherDisksDie: step(1, (context) => membersOf(context).others.forEach(({ claim }) => kill(context, claim))),
  storeDown: step(2, ({ world }) => world.disk.set(outageOf(STORE), {})),
  storeUp: step(2, ({ world }) => world.disk.delete(outageOf(STORE))),
  emptyStore: step(2, ({ world }) => {
    for (const { name } of filesIn(world.disk, STORE)) world.disk.delete(`${STORE}/${name}`);
    world.hasUnseenDamage = true;
  }),
  damageFile: step(
    2,
    changingFile(({ content, time }) => ({ content: { ...content, isDamaged: true }, time })),
  ),
  loseFile: step(1, changingFile()),
};
