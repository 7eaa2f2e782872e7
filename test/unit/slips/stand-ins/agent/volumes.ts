// The tasks on a member's volume. Former data is never pruned, since it takes no room here.
import { DATA_FOLDER_NAME } from "../../../../../src/backup-agent/index.ts";
import { formerFolder, pendingFolder, preparedFolder } from "../../../../../src/backup-agent/volume/folders.ts";
import { writeFile } from "./store.ts";

function removePending(agent) {
  const paths = [...agent.site.disk.keys()].filter((path) => path.startsWith(pendingFolder(agent.volume, "")));
  for (const path of paths) writeFile(agent, path, undefined);
}

export function inspect(agent) {
  const { site, volume, token } = agent;
  removePending(agent);
  if (token !== undefined) writeFile(agent, pendingFolder(volume, token), "");
  return { hasData: site.disk.has(`${volume}/${DATA_FOLDER_NAME}`) };
}

export function swap(agent) {
  const { site, volume, token, installs } = agent;
  const data = `${volume}/${DATA_FOLDER_NAME}`;
  const former = formerFolder(volume, token);
  if (!site.disk.has(pendingFolder(volume, token))) return { swapped: site.disk.has(former) };
  const prepared = site.disk.get(preparedFolder(volume, token))?.content;
  if (installs && !prepared) return { swapped: false };
  const workloads = ["Deployment", "Pod"].flatMap((kind) => site.storage.list(kind));
  const swapper = { ...agent, workloadsThen: workloads };
  writeFile(swapper, former, site.disk.get(data)?.content ?? "");
  writeFile(swapper, data, installs ? prepared : undefined);
  removePending(agent);
  return { swapped: true };
}
