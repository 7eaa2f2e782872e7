import { clusterSwitches, clusterTexts, userTexts, type ClusterAccess } from "./access.ts";
import { checkCredentials } from "./checks.ts";
import type { FieldPath, Findings } from "../findings.ts";
import { child, DocumentError, itemsAt, textAt, toValue } from "../document/tree.ts";
import type { Tree } from "../document/tree.ts";
import { parseTree } from "../document/yaml.ts";

export type { ClusterAccess };

const execExtension = "client.authentication.k8s.io/exec";

/**
 * Reads the given context, or else the current one, by kubectl's rules. Reports any fault at `path`. Opens no file. We
 * cannot use `KubeConfig` of @kubernetes/client-node: it drops `tokenFile`, impersonated groups and extensions, fails
 * on entries that are not in use, and quotes tokens in its errors. test/cluster/connections/client-node.test.ts shows
 * each difference from kubectl.
 */
export function parseKubeconfig(
  text: string,
  path: FieldPath,
  findings: Findings,
  context?: string,
): ClusterAccess | undefined {
  let problems: string[];
  try {
    const access = readContext(parseTree(text), context);
    problems = checkCredentials(access);
    if (problems.length === 0) return access;
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    const place = error.line === undefined ? "" : ` (line ${error.line} of the kubeconfig)`;
    problems = [`${error.path.length > 0 ? `field ${error.path.join(".")} ` : ""}${error.message}${place}`];
  }
  for (const problem of problems) findings.error(path, `the kubeconfig ${problem}`);
  return undefined;
}

/** Whether the user has any field other than those for impersonation. */
export function hasCredentials(user: ClusterAccess["user"]): boolean {
  return Object.keys(user).some((name) => !/^as(-|$)/.test(name));
}

/** The names of the fields that are set on any user of a valid kubeconfig, not only on the current user. */
export function userFieldsIn(text: string): Set<string> {
  const users = itemsAt(parseTree(text), "users").map((item) => child(item, "user"));
  const isFilled = (user: Tree | undefined, name: string) =>
    textAt(user, name) !== undefined || itemsAt(user, name).length > 0 || child(user, name)?.kind === "mapping";
  return new Set(
    users.flatMap((user) =>
      (user?.kind === "mapping" ? [...user.fields.keys()] : []).filter((name) => isFilled(user, name)),
    ),
  );
}

function readContext(config: Tree, chosen: string | undefined): ClusterAccess {
  if (config.kind !== "mapping") throw new DocumentError(describeNonMapping(textAt(config)));
  if ((textAt(config, "kind") ?? "Config") !== "Config") throw new DocumentError("must be of kind Config");
  const current = chosen ?? textAt(config, "current-context");
  if (current === undefined) {
    throw new DocumentError('has no current-context; choose one with "kubectl config use-context"');
  }
  const context = named(config, "context", current);
  const clusterName = textAt(context, "cluster");
  if (clusterName === undefined) throw new DocumentError("names no cluster in its current context");
  const userName = textAt(context, "user");
  const cluster = readCluster(named(config, "cluster", clusterName));
  // A server on plain http gets no credentials, so its user may be missing.
  const isListed = itemsAt(config, "users").some((item) => textAt(item, "name") === userName);
  const hasUser = userName !== undefined && (isListed || !cluster.server.startsWith("http://"));
  const user = readUser(hasUser ? named(config, "user", userName) : undefined);
  if (cluster.server !== "" && !cluster.server.includes("://")) {
    // kubectl always assumes http here, and then fails if there is a CA or a credential. We assume https in that case.
    const verifies = Object.keys(cluster).some((name) => /^certificate-authority|tls/.test(name));
    cluster.server = `${verifies || hasCredentials(user) ? "https" : "http"}://${cluster.server}`;
  }
  return { cluster, user };
}

function describeNonMapping(text: string | undefined): string {
  if (text === undefined) return "is empty, or is not a map";
  if (/clusters"?:/.test(Buffer.from(text, "base64").toString())) return "is base64; decode it and give its text";
  return 'must be given by its content, not its path or name; "kubectl config view --minify --flatten" prints it';
}

function named(config: Tree, kind: "context" | "cluster" | "user", name: string): Tree | undefined {
  const [entry, duplicate] = itemsAt(config, `${kind}s`).filter((item) => textAt(item, "name") === name);
  // A lost line break can join a token to a name, so the name is printed only if it looks like a name.
  const shown = /^[\w.:/@-]{1,120}$/.test(name) ? `named ${name}` : "with the name that the kubeconfig refers to";
  if (!entry) throw new DocumentError(`has no ${kind} ${shown}`);
  if (duplicate) throw new DocumentError(`has more than one ${kind} ${shown}`, duplicate.line);
  return field(entry, kind, "mapping");
}

function readCluster(tree: Tree | undefined): ClusterAccess["cluster"] {
  const cluster: ClusterAccess["cluster"] = { server: "", ...texts(tree, ["server", ...clusterTexts]) };
  for (const name of clusterSwitches) {
    const given = field(tree, name, "scalar");
    if (given && typeof toValue(given) !== "boolean")
      throw new DocumentError("must be true or false", given.line, [name]);
    if (given && toValue(given)) cluster[name] = true;
  }
  const entry = itemsAt(tree, "extensions").find((item) => textAt(item, "name") === execExtension);
  const extension = child(entry, "extension");
  if (extension) cluster.extensions = [{ name: execExtension, extension: toValue(extension) }];
  return cluster;
}

function readUser(tree: Tree | undefined): ClusterAccess["user"] {
  const user: ClusterAccess["user"] = texts(tree, userTexts);
  const textList = (owner: Tree | undefined, name: string) =>
    itemsAt(field(owner, name, "list")).map((item) => textAt(item) ?? "");
  // A block scalar ends in a line break, which no HTTP header may hold.
  if (user.token !== undefined) user.token = user.token.trim();

  const groups = textList(tree, "as-groups");
  if (groups.length > 0) user["as-groups"] = groups;
  const extra = field(tree, "as-user-extra", "mapping");
  if (extra?.kind === "mapping" && extra.fields.size > 0) {
    user["as-user-extra"] = Object.fromEntries([...extra.fields.keys()].map((name) => [name, textList(extra, name)]));
  }
  const provider = field(tree, "auth-provider", "mapping");
  if (provider) user["auth-provider"] = toValue(provider);
  const exec = field(tree, "exec", "mapping");
  if (exec) {
    const env = itemsAt(field(exec, "env", "list")).map((item) => ({
      name: "",
      value: "",
      ...texts(item, ["name", "value"]),
    }));
    user.exec = { ...(toValue(exec) as object), ...texts(exec, ["command"]), args: textList(exec, "args"), env };
  }
  return user;
}

function texts<Name extends string>(tree: Tree | undefined, names: readonly Name[]): Partial<Record<Name, string>> {
  const entries = names.map((name) => [name, textAt(field(tree, name, "scalar"))]);
  return Object.fromEntries(entries.filter(([, text]) => text !== undefined)) as Partial<Record<Name, string>>;
}

function field(tree: Tree | undefined, name: string, kind: Tree["kind"]): Tree | undefined {
  const found = child(tree, name);
  if (!found || found.kind === kind) return found;
  throw new DocumentError(
    `must be ${{ scalar: "a single value", list: "a list", mapping: "a map" }[kind]}`,
    found.line,
    [name],
  );
}
