// What the operator gives to the next command alone, rightly or wrongly.
import { filesIn } from "../stand-ins/agent/store.ts";
import { STORE } from "../world.ts";
import { among, step } from "./step.ts";

const ownKey = ({ wishes }) => wishes.production.recipient ?? "alice";

/** `--restore-from` and `--age-identity`. */
export const KEYS = {
  withKey: step(6, ({ world }) => ({ identity: ownKey(world) })),
  withExports: step(5, ({ world }) => ({ restoreFrom: world.files.production, identity: ownKey(world) })),
  exportsAlone: step(2, ({ world }) => ({ restoreFrom: world.files.production })),
  olderExports: step(2, ({ world, pick }) => ({ restoreFrom: among(world.formerExports.toReversed(), pick) })),
  stagingKeys: step(1, ({ world }) => ({ restoreFrom: world.files.staging })),
  colleaguesKey: step(1, ({ world }) => ({ identity: ownKey(world) === "alice" ? "bob" : "alice" })),
  wrongKey: step(1, () => ({ identity: "stranger" })),
};

function toMoment(field) {
  return ({ world, pick }) => {
    const moment = among(world.moments.toReversed(), pick);
    return moment && { target: { text: String(moment[field]), records: moment.records } };
  };
}

/** `--to`, with the `records` that the garden had at that point. The default is `latest`. */
export const TARGETS = {
  toTime: step(4, toMoment("time")),
  toRevision: step(4, toMoment("revision")),
  toSnapshot: step(4, ({ world, pick }) => {
    const snapshots = filesIn(world.disk, STORE).filter(({ name }) => /^virtual-garden.*\.db/.test(name));
    const snapshot = among(snapshots.toReversed(), pick);
    return snapshot && { target: { text: snapshot.name, records: snapshot.content.records } };
  }),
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
