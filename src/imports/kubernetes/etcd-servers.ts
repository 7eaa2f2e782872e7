import { canonicalHost } from "../../pki/index.ts";
import { isPlainUrl } from "./addresses.ts";

/** etcd's client also accepts `host:port` with no scheme. */
const withScheme = (server: string) => (server.includes("://") ? server : `https://${server}`);

/** The entries of an `--etcd-servers` list, or undefined if etcd's client could not dial one of them. */
export function etcdServers(list: string): string[] | undefined {
  const servers = list.split(",").map((server) => server.trim().replace(/^https?:/i, (scheme) => scheme.toLowerCase()));
  const isDialable = (server: string) =>
    /^unixs?:\/\/\S+$/.test(server) || isPlainUrl(withScheme(server), ["http", "https"]);
  return servers.every(isDialable) ? servers : undefined;
}

/** Whether etcd's client uses TLS. The first entry decides, and an entry with no scheme means TLS. */
export function etcdUsesTls(list: string): boolean {
  return !/^(http|unix):\/\//.test(list);
}

/** Whether two lists name the same servers, in whatever order and spelling. */
export function sameEtcdServers(one: string, other: string): boolean {
  const meaning = (server: string) => {
    if (!isPlainUrl(withScheme(server), ["http", "https"])) return server;
    const { protocol, hostname, port } = new URL(withScheme(server));
    return `${protocol}//${canonicalHost(hostname)}:${port}`;
  };
  const [left, right] = [one, other].map((list) =>
    [...new Set((etcdServers(list) ?? [list]).map(meaning))].sort().join(),
  );
  return left === right;
}
