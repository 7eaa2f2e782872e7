// Stand-ins for rclone and etcd's tools, with the verbs and flags that the product's Jobs use.
// Each gets `{ site, args, flag, flags }`, gives what it prints, and throws `Exit` to fail.
import { createHash } from "node:crypto";
import { foundedData, raftOf } from "./etcd.ts";

export class Exit extends Error {}

function read({ disk }, path) {
  if (!disk.has(path)) throw new Exit(`${path} not found`);
  return disk.get(path).content;
}

/** Without content, it deletes the file. */
function write(site, path, content) {
  site.fileLog.push({ id: path, before: site.disk.get(path)?.content, after: content });
  if (content === undefined) site.disk.delete(path);
  else site.disk.set(path, { content, time: Date.now() });
}

const sha256 = (content) => createHash("sha256").update(JSON.stringify(content)).digest("hex");
const linesOf = (site, path) => (site.disk.has(path) ? read(site, path).split("\n").filter(Boolean) : []);

function matches(pattern, name) {
  return new RegExp(`^/?${pattern.replace(/^\//, "").replaceAll(".", "\\.").replace(/\*+/g, ".*")}$`).test(name);
}

/** The files of a folder that pass the filters, newest first. The first rule that matches decides. */
function filesIn({ site, flag, flags }, folder) {
  const rules = [
    ...flags("include").map((pattern) => ["+", pattern]),
    ...linesOf(site, flag("exclude-from")).map((pattern) => ["-", pattern]),
    ...flags("filter").map((rule) => rule.split(" ")),
    [flag("include") ? "-" : "+", "**"],
  ];
  if (site.disk.has(`${folder}/${flag("exclude-if-present")}`)) return [];
  const latest = Date.now() - parseInt(flag("min-age") ?? "0") * 1000;
  return [...site.disk]
    .filter(([path, { time }]) => path.startsWith(`${folder}/`) && time <= latest)
    .map(([path, { time }]) => ({ path, time, name: path.slice(folder.length + 1) }))
    .filter(({ name }) => rules.find(([, pattern]) => matches(pattern, name))[0] === "+")
    .sort((a, b) => b.time - a.time);
}

function copyTo({ site, args: [from, to] }) {
  const [, folder, size, name] = /^:chunker,remote=([^,]+),chunk_size=(\d+)B.*:(.+)$/.exec(to) ?? [];
  if (folder) write(site, `${folder}/${name}.rclone_chunk.001`, read(site, from).slice(0, Number(size)));
  else write(site, to, read(site, from));
}

export const RCLONE = {
  copyto: copyTo,
  moveto: ({ site, args: [from, to] }) => {
    if (site.disk.has(from)) write(site, to, read(site, from));
    site.disk.delete(from);
  },
  touch: ({ site, args: [path] }) => write(site, path, ""),
  mkdir: () => {},
  delete: (call) => filesIn(call, call.args[0]).forEach(({ path }) => write(call.site, path, undefined)),
  /** Only against an empty folder. */
  check: (call) => {
    if (filesIn(call, call.args[1]).length > 0) throw new Exit("differences found");
  },
  lsl: () => {},
  lsjson: (call) => {
    const entries = filesIn(call, call.args[0]).map(({ name, time }) => ({
      Name: name,
      Size: 1,
      ModTime: new Date(time),
    }));
    return `[\n${entries.map((entry) => JSON.stringify(entry)).join(",\n")}\n]\n`;
  },
  tree: (call) => {
    const names = filesIn(call, call.args[0]).map(({ name }) => `${name}\n`);
    write(call.site, call.flag("output"), `/\n${names.join("")}`);
  },
  /** Only as a dry run. */
  copy: ({ site, args: [from], flag }) => {
    const names = linesOf(site, flag("files-from")).filter((name) => site.disk.has(`${from}/${name}`));
    write(site, flag("missing-on-dst"), names.join("\n"));
  },
  hashsum: ({ site, args: [, path] }) => sha256(read(site, path)),
  checksum: ({ site, args: [, sums, folder] }) => {
    const [sum, name] = read(site, sums).split(/\s+/);
    if (sha256(read(site, `${folder}/${name}`)) !== sum) throw new Exit("files differ");
  },
};

const SNAPSHOT = {
  save: (site, path) => {
    const { data, leader } = raftOf(site);
    if (leader === undefined) throw new Exit("etcd does not answer");
    write(site, path, { garden: data.garden, records: data.records, values: data.values });
  },
  status: (site, path) => void read(site, path),
  restore: (site, path, folder) => write(site, folder, foundedData(read(site, path))),
};

export const ETCD_TOOLS = {
  snapshot: ({ site, args: [verb, path], flag }) => SNAPSHOT[verb](site, path, flag("data-dir")),
  defrag: () => {},
};
