// The tasks that read a store.
import { dirname } from "node:path";
import { AgentFailure, catalogOf, resolveTarget } from "../../../../../src/backup-agent/index.ts";
import { changesAfter, changesIn } from "../../../../../src/backup-agent/rules/contents.ts";
import { compareWithSurvivor } from "../../../../../src/backup-agent/rules/survivor.ts";
import { digestOf } from "../../../../../src/kube/json.ts";
import { opens } from "../../keys.ts";
import { foundedData, positionOf } from "../etcd.ts";
import { listStore, nowText, outageOf, writeFile } from "./store.ts";
import { newestCopyIn } from "./writing.ts";

export function list(agent) {
  const files = listStore(agent);
  return {
    catalog: catalogOf(files, nowText()),
    sealedExports: (agent.withSealedExports && newestCopyIn(files)) || undefined,
  };
}

function open({ secrets }, files, name) {
  const { content } = files.find((file) => file.name === name);
  if (!opens(secrets.identities?.match(/\S+/g) ?? [], content)) {
    throw new AgentFailure("keys", `${name} is sealed, and none of the given age keys opens it.`);
  }
  if (content.isDamaged) throw new AgentFailure("damaged", `${name} is damaged.`);
  return content;
}

function replayed(agent, files, data, { chain, after, last, notAfter }) {
  let reached = data;
  for (const { name } of changesAfter(changesIn(files), { chain, revision: after })) {
    if (reached.revision >= last) break;
    for (const next of open(agent, files, name).revisions) {
      if (next.revision > last || Date.parse(next.time) > Date.parse(notAfter)) return reached;
      if (next.revision > reached.revision) reached = { ...reached, ...next };
    }
  }
  return reached;
}

/** Gives the data, and the agent's result for it. */
function examined({ secrets }, data, more) {
  const known = JSON.parse(secrets.encryptionKeys).map(({ secret }) => secret);
  const { records, chain, revision, time } = data;
  if (records.some(({ key }) => !known.includes(key))) {
    throw new AgentFailure("keys", "The encryption keys cannot read the data.");
  }
  const counts = { objects: records.length, encrypted: records.length, shoots: 0, seeds: 0, projects: 0 };
  return { data, result: { replayedRevisions: 0, reached: { chain, revision, time }, counts, warnings: [], ...more } };
}

function fromStore(agent) {
  const files = listStore(agent);
  const { snapshot, replay } = resolveTarget(catalogOf(files, nowText()), agent.target);
  const { name, chain, time } = snapshot;
  const start = { ...open(agent, files, name), chain, time };
  const data = replay ? replayed(agent, files, start, replay) : start;
  const sha256 = digestOf([start.garden, start.revision, start.records]);
  return examined(agent, data, { snapshot: { name, sha256 }, replayedRevisions: data.revision - start.revision });
}

/** Undefined if the member has no data, or the store has newer data. */
function fromSurvivor(agent) {
  const { site, store, survivor } = agent;
  const data = site.disk.get(survivor)?.content;
  if (!data) return undefined;
  const answers = store !== "" && !site.disk.has(outageOf(store));
  const catalog = catalogOf(answers ? listStore(agent) : [], nowText());
  const { chain, newer } = compareWithSurvivor(catalog, { ...positionOf(data), revision: data.revision }) ?? {};
  if (newer) return undefined;
  return examined(agent, { ...data, chain, time: nowText() });
}

export const verify = (agent) => fromStore(agent).result;

export function prepare(agent) {
  const { survivor, target, into, member } = agent;
  const { data, result } = (survivor && target.kind === "latest" && fromSurvivor(agent)) || fromStore(agent);
  writeFile(agent, dirname(into), "");
  writeFile(agent, into, foundedData({ ...data, revision: data.revision + member.bump }, member));
  return result;
}
