import { ENTRIES, RENAMABLE } from "../imports.ts";
import { among, step } from "./step.ts";

const pasted = ({ recipient }, { files }) => ({ restoreFrom: files.production, pastedBy: recipient ?? "alice" });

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
  pasteExports: step(1, (wish, { world }) => pasted(wish, world)),
  restore: step(2, (wish, { world }) => ({ ...pasted(wish, world), restore: `restore-${++world.count}` })),
  dropRestore: step(1, () => ({ restore: undefined, restoreFrom: undefined })),
  seal: step(2, () => ({ recipient: "alice" })),
  sealToBob: step(1, () => ({ recipient: "bob" })),
  dropSealing: step(2, () => ({ recipient: undefined })),
  // These two turn the field off, on, or leave it out.
  setSealed: step(2, (_, { pick }) => ({ sealed: among([false, true, undefined], pick) })),
  setContinuous: step(2, (_, { pick }) => ({ continuous: among([false, true, undefined], pick) })),
};
