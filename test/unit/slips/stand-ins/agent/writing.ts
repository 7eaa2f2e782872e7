// The tasks that write to a store.
import { checkOwner } from "../../../../../src/backup-agent/backup/marks.ts";
import { exportsName } from "../../../../../src/backup-agent/format/names.ts";
import {
  AgentFailure,
  catalogOf,
  chainOf,
  changesName,
  compareChains,
  expiredFiles,
  LATEST,
  ownerMark,
  snapshotName,
} from "../../../../../src/backup-agent/index.ts";
import { changesIn, endOf, exportsIn, snapshotsIn } from "../../../../../src/backup-agent/rules/contents.ts";
import { digestOf } from "../../../../../src/kube/json.ts";
import { positionOf, raftOf } from "../etcd.ts";
import { listStore, nowText, writeFile } from "./store.ts";

const put = (agent, name, content) => writeFile(agent, `${agent.store}/${name}`, content);
const keyIdsIn = (text) => text.split("\n")[0].split(" ").slice(2);
const sealedTo = ({ secrets }) => secrets.recipients?.match(/\S+/g);

export const newestCopyIn = (files) => files.find(({ name }) => name === exportsIn(files).at(-1)?.name)?.content;

/** Gives the reason if the sealed exports are kept out. */
function writeMarks(agent, files) {
  const { rules, secrets } = agent;
  const marks = rules.storeUnmarked ? [] : [ownerMark(rules.owner), rules.restoreMark];
  for (const mark of marks) if (mark && !files.some(({ name }) => name === mark)) put(agent, mark, "");

  const text = secrets.sealedExports;
  if (text === undefined || files.some(({ content }) => content === text)) return undefined;
  if (keyIdsIn(newestCopyIn(files) ?? "").some((id) => !keyIdsIn(text).includes(id))) {
    return "The store's copy of the sealed exports holds a key that this installation lacks.";
  }
  return void put(agent, exportsName(exportsIn(files).length + 1, digestOf(text).slice(0, 16)), text);
}

function servedData({ site }) {
  const { data, leader } = raftOf(site);
  if (leader === undefined) throw new AgentFailure("etcd", "etcd does not answer.");
  return data;
}

/** `copyThen` is for the test, which checks that this copy of the sealed exports can open the file. */
function dataFile(agent, { garden, revision, records, values }, more) {
  const copyThen = newestCopyIn(listStore(agent));
  return { garden, revision, records, values, sealedTo: sealedTo(agent), copyThen, ...more };
}

export function mark(agent) {
  const files = listStore(agent);
  checkOwner(files, { ...agent.rules, storeUnmarked: agent.rules.storeUnmarked || agent.adopts });
  const refusal = writeMarks(agent, files);
  if (refusal) throw new AgentFailure("keys", refusal);
  return {};
}

export function backup(agent) {
  const { rules, beforeRestore } = agent;
  const files = listStore(agent);
  checkOwner(files, rules);
  const warning = writeMarks(agent, files);
  const data = servedData(agent);
  const point = { chain: chainOf(files, positionOf(data)), revision: data.revision, time: nowText() };
  const sealed = sealedTo(agent) !== undefined;
  const name = snapshotName(point, { sealed, beforeRestore });
  const content = dataFile(agent, data);
  put(agent, name, content);

  const isLatest = !beforeRestore && compareChains(point.chain, snapshotsIn(files).at(-1)?.chain) >= 0;
  if (isLatest && !sealed) put(agent, LATEST, content);
  else if (isLatest && files.some((file) => file.name === LATEST)) put(agent, LATEST, undefined);
  const expired = beforeRestore ? [] : expiredFiles(listStore(agent), rules, Date.now());
  for (const old of expired) put(agent, old, undefined);
  return {
    snapshot: { name, bytes: 1, sealed, ...point },
    pruned: expired.length,
    foundSnapshots: snapshotsIn(files).length,
    warnings: warning ? [warning] : [],
  };
}

/** Stores what etcd still has of the revisions after the store's last one, or else a snapshot. Gives the last point. */
export function ship(agent) {
  const files = listStore(agent);
  checkOwner(files, agent.rules);
  const data = servedData(agent);
  writeMarks(agent, files);
  const chain = chainOf(files, positionOf(data));
  const span = catalogOf(files, nowText()).spans.findLast((one) => one.chain === chain);
  const changes = changesIn(files).filter((file) => file.chain === chain);
  // The real shipper has followed etcd since its last file, also if a CronJob has taken a snapshot in between.
  const tail = changes.find(({ last }) => last >= span?.from.revision && last === changes.at(-1).last);
  const stored = tail ? endOf(tail) : span?.to;
  if (stored?.revision === data.revision) return stored;
  const revisions = data.history.filter(({ revision }) => revision > stored?.revision);
  const first = revisions[0]?.revision;
  if (!stored || first !== stored.revision + 1) return backup(agent).snapshot;

  const file = { chain, first, last: data.revision, time: revisions.at(-1).time, digest: "0" };
  put(agent, changesName(file, sealedTo(agent) !== undefined), dataFile(agent, data, { revisions }));
  return endOf(file);
}
