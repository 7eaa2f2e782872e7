import { unescape } from "node:querystring";

export interface Login {
  username: string;
  password: string;
}

/** The user name and password in a URL. A `%` that starts no escape sequence is kept. */
export function loginIn({ username, password }: URL): Login | undefined {
  return username || password ? { username: unescape(username), password: unescape(password) } : undefined;
}

export function basicAuthorization({ username, password }: Login): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}
