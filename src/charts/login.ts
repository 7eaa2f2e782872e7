import { basicAuthorization } from "../kube/connection/transport/login.ts";
import { isFields, valueAt } from "../kube/json.ts";

export const DOCKER_HUB = "registry-1.docker.io";

/** Undefined if the text is not JSON. The parser's own message would quote the text. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The host to connect to, for a registry as a reference or a Docker configuration names it. */
export function registryHost(name: string): string {
  const [host = ""] = name
    .replace(/^https?:\/\//, "")
    .toLowerCase()
    .split("/");
  return /^(index\.)?docker\.io$/.test(host) ? DOCKER_HUB : host;
}

/** The header for the login that a `.dockerconfigjson` holds for this host, if it holds one. */
export function loginFor(host: string, dockerConfig: string | undefined): string | undefined {
  const auths = valueAt(jsonIn(dockerConfig ?? ""), ["auths"]);
  const [, entry] = Object.entries(isFields(auths) ? auths : {}).find(([name]) => registryHost(name) === host) ?? [];
  const { auth, username, password } = isFields(entry) ? entry : {};
  if (typeof auth === "string" && auth !== "") return `Basic ${Buffer.from(auth, "base64").toString("base64")}`;
  if (typeof username !== "string" || typeof password !== "string") return undefined;
  return basicAuthorization({ username, password });
}
