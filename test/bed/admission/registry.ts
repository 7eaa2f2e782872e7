// Debian's docker-registry on loopback, with a private CA. The token service is a stand-in.
import { spawn, spawnSync } from "node:child_process";
import { createHash, sign, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import https from "node:https";
import { join } from "node:path";
import { createCa, issue } from "../certificates.ts";
import { eventually } from "../eventually.ts";
import { temporaryFolder } from "../groundwork.ts";

/** In CI the tests always run, and so fail if the registry is missing. */
export const hasRegistry = Boolean(process.env.CI) || !spawnSync("docker-registry", ["--version"]).error;

export const LOGIN = { username: "puller", password: "open-sesame-4711" };
const PASSWORD_HASH = "$2b$04$Zpzhl9m99X1sSayBiTtpZ.kkCYv661gr6Q8zOGihN0owT..50FSpK";
const BASIC = `Basic ${btoa(`${LOGIN.username}:${LOGIN.password}`)}`;

export const registryCa = await createCa("registry CA");
const serving = await issue(registryCa, { name: "registry", hosts: ["127.0.0.1"] });

export const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

/** An HTTPS server under the registry's CA. */
export async function serve(listener) {
  const server = https.createServer({ cert: serving.crt, key: serving.key }, listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { host: `127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}

function tokenFor(name, actions) {
  const x5c = [new X509Certificate(serving.crt).raw.toString("base64")];
  const exp = Math.floor(Date.now() / 1000) + 600;
  const claims = { iss: "test", aud: "registry", exp, access: [{ type: "repository", name, actions }] };
  const signed = [{ typ: "JWT", alg: "ES256", x5c }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${sign("sha256", Buffer.from(signed), { key: serving.key, dsaEncoding: "ieee-p1363" }).toString("base64url")}`;
}

function answerTokenRequest({ url, headers }, response) {
  if (headers.authorization !== BASIC) return response.writeHead(401).end();
  const [, name, action] = new URL(url, "https://token").searchParams.get("scope").split(":");
  response.end(JSON.stringify({ token: tokenFor(name, [action]) }));
}

function send(url, options, body) {
  return new Promise((resolve, reject) => {
    https
      .request(url, { ca: registryCa.crt, agent: false, ...options }, (answer) => resolve(answer.resume()))
      .on("error", reject)
      .end(body);
  });
}

/** `auth` is `password` or `token`. */
export async function startRegistry(auth = "password") {
  const folder = temporaryFolder();
  const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const tokens = auth === "token" ? await serve(answerTokenRequest) : undefined;
  const config = {
    version: "0.1",
    storage: { filesystem: { rootdirectory: folder } },
    http: {
      addr: "127.0.0.1:0",
      tls: { certificate: file("tls.crt", serving.crt), key: file("tls.key", serving.key) },
    },
    auth: tokens
      ? {
          token: {
            realm: `https://${tokens.host}/token`,
            service: "registry",
            issuer: "test",
            rootcertbundle: file("ca.crt", registryCa.crt),
          },
        }
      : { htpasswd: { realm: "test", path: file("htpasswd", `${LOGIN.username}:${PASSWORD_HASH}\n`) } },
  };
  const text = JSON.stringify(config).replace('"0.1"', "0.1");
  const child = spawn("docker-registry", ["serve", file("config.yaml", text)], { stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  await once(child, "spawn");
  const [, host] = await eventually(() => /listening on ([\d.:]+)/.exec(log));

  /** Gives the digest of the manifest. */
  async function push(name, tag, archive, mediaType = "application/vnd.cncf.helm.chart.content.v1.tar+gzip") {
    const authorization = tokens ? `Bearer ${tokenFor(name, ["pull", "push"])}` : BASIC;
    const put = async (url, body, type) => {
      const { statusCode } = await send(url, { method: "PUT", headers: { authorization, "content-type": type } }, body);
      if (statusCode !== 201) throw new Error(`PUT ${url}: ${statusCode}\n${log}`);
    };
    const blob = async (bytes, type) => {
      const begun = await send(`https://${host}/v2/${name}/blobs/uploads/`, {
        method: "POST",
        headers: { authorization },
      });
      await put(`${begun.headers.location}&digest=${digestOf(bytes)}`, bytes, "application/octet-stream");
      return { mediaType: type, digest: digestOf(bytes), size: bytes.length };
    };
    const manifest = JSON.stringify({
      schemaVersion: 2,
      config: await blob(Buffer.from("{}"), "application/vnd.cncf.helm.config.v1+json"),
      layers: [await blob(archive, mediaType)],
    });
    await put(`https://${host}/v2/${name}/manifests/${tag}`, manifest, "application/vnd.oci.image.manifest.v1+json");
    return digestOf(manifest);
  }

  return {
    host,
    push,
    dockerConfig: (login = LOGIN) => JSON.stringify({ auths: { [host]: login } }),
    /** Changes a stored blob, as a damaged store would. */
    overwrite(digest, bytes) {
      const hex = digest.replace("sha256:", "");
      writeFileSync(join(folder, "docker/registry/v2/blobs/sha256", hex.slice(0, 2), hex, "data"), bytes);
    },
    async stop() {
      tokens?.stop();
      if (child.kill()) await once(child, "exit");
    },
  };
}
