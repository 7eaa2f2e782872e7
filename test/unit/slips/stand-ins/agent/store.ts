// A store in memory. The disk holds every file and folder under its whole path, with a content that is never changed.
import { AgentFailure } from "../../../../../src/backup-agent/index.ts";

export const nowText = () => new Date(Date.now()).toISOString();
/** While the disk has this entry, the store does not answer. */
export const outageOf = (store) => `outage of ${store}`;

/** Without content, it deletes the file. The site's log also gets the `writer`, which is the agent that did this. */
export function writeFile(writer, path, content) {
  const { disk, fileLog } = writer.site;
  fileLog.push({ id: path, before: disk.get(path)?.content, after: content, writer });
  if (content === undefined) disk.delete(path);
  else disk.set(path, { content, time: Date.now() });
}

export function filesIn(disk, store) {
  const files = [];
  for (const [path, { content, time }] of disk) {
    if (!path.startsWith(`${store}/`)) continue;
    files.push({ name: path.slice(store.length + 1), bytes: 1, modified: new Date(time).toISOString(), content, time });
  }
  return files;
}

export function listStore({ site: { disk }, store }) {
  if (disk.has(outageOf(store))) throw new AgentFailure("store", "Cannot list the store: connection refused");
  return filesIn(disk, store);
}
