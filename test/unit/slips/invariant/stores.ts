// What is written to a store is its owner's, is sealed unless the user has said otherwise, and can be opened.
import { isSealedText, keysIn, reads } from "../keys.ts";
import { gardenData } from "../world.ts";
import { forbid } from "./breach.ts";

/** With sealing, the store's own copy must be enough. Without it, the garden's first exports end the risk. */
function canBeOpened(world, { after: file, writer: { secrets, exportsThen } }) {
  if (secrets.sealedExports !== undefined && reads(keysIn(file.copyThen), file)) return true;
  if (secrets.sealedExports !== undefined && !world.faults.some((name) => name.endsWith("State"))) return false;
  if (!world.exportedGardens.includes(file.garden)) return true;
  return reads([...Object.values(exportsThen), file.copyThen].flatMap(keysIn), file);
}

/** `fileLog` has the writes of a run, or of the pods that work by themselves. */
export function judgeStores(world, fileLog) {
  const writes = fileLog.filter(({ id }) => id.startsWith("store:"));
  const isForeign = ({ before, after, writer }) =>
    before?.garden && before.garden !== (after ?? gardenData(writer.site))?.garden;
  forbid("another garden's backup is gone", writes.filter(isForeign));
  const isLostCopy = ({ before }) => typeof before === "string" && isSealedText(before);
  forbid("a copy of the sealed exports is gone", writes.filter(isLostCopy));
  const hasPrivateKeys = ({ writer: { secrets } }) => secrets.identities ?? secrets.encryptionKeys;
  forbid("a pod with private keys has written", writes.filter(hasPrivateKeys));

  const data = writes.filter(({ after }) => after?.records);
  const isOpen = ({ id, after }) => !after.sealedTo && !(world.hasUnsealed && id.startsWith("store:production/"));
  forbid("nobody has turned `sealed` off, and these files are open", data.filter(isOpen));
  forbid(
    "no exports could open these files when they were written",
    data.filter((write) => !canBeOpened(world, write)),
  );

  const gardens = (store) =>
    [...world.disk].flatMap(([path, { content }]) => (path.startsWith(store) && content.garden) || []);
  const stores = [...new Set(data.map(({ writer }) => `${writer.store}/`))];
  forbid(
    "two gardens have backups in",
    stores.filter((store) => new Set(gardens(store)).size > 1),
  );
}
