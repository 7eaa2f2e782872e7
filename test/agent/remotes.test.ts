// rclone's defaults. The S3 server is the real rclone. KMS, narrow credentials and Google's storage are stand-ins.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "chai";
import { createCa } from "../bed/certificates.ts";
import { fail, namesIn, RULES, startEtcd, startS3, stopAll, succeed, writeCertificates } from "./bed/index.ts";

describe("the agent's remote stores", () => {
  const servers = [];
  async function serve(handler) {
    const server = createServer(handler).listen(0, "127.0.0.1");
    servers.push(server);
    await once(server, "listening");
    return `http://127.0.0.1:${server.address().port}`;
  }
  after(async () => {
    servers.forEach((server) => server.close());
    await stopAll();
  });

  it("backs up to a slow bucket whose ETags are no MD5s, with credentials for objects alone", async () => {
    const [etcd, s3] = await Promise.all([startEtcd(), startS3()]);
    const refused = [];
    const endpoint = await serve(async (incoming, response) => {
      const { method, url: path, headers } = incoming;
      if (method === "PUT" && path.includes("latest.db")) await sleep(5500);
      if (headers["x-amz-acl"] || (method !== "GET" && /^\/bucket\/?(\?|$)/.test(path))) {
        refused.push(`${method} ${path}`);
        return response.writeHead(403).end();
      }
      const forwarded = request({ host: "127.0.0.1", port: s3.port, method, path, headers }, (answer) => {
        response.writeHead(answer.statusCode, { ...answer.headers, etag: `"${"0".repeat(32)}"` });
        answer.pipe(response);
      });
      incoming.pipe(forwarded);
    });
    const store = { ...s3, env: { ...s3.env, RCLONE_CONFIG_STORE_ENDPOINT: endpoint } };
    expect((await succeed("list", store)).catalog.snapshots).to.be.empty;
    const secrets = { sealedExports: "# keys: a\n" };
    const { snapshot, room } = await succeed("backup", store, { rules: RULES, etcd: etcd.endpoint }, { secrets });
    expect(room).to.equal(undefined);
    expect(refused).to.be.empty;
    const listed = await succeed("list", store, { withSealedExports: true });
    expect(listed.catalog.snapshots).to.deep.equal([snapshot]);
    expect(listed.sealedExports).to.equal(secrets.sealedExports);

    // The user's variables win.
    const failure = await fail("mark", store, { rules: RULES }, { env: { RCLONE_IGNORE_CHECKSUM: "false" } });
    expect(failure.message).to.include("corrupted on transfer");
  });

  it("trusts a private CA only if it is given, and says why a store refuses", async () => {
    const ca = await createCa("private");
    const store = await startS3({ tlsFolder: await writeCertificates(ca) });
    const noRetry = { RCLONE_LOW_LEVEL_RETRIES: "1" };
    const untrusted = await fail("list", store, {}, { env: noRetry });
    expect(untrusted.code).to.equal("store");
    expect(untrusted.message).to.include("unknown authority");

    const secrets = { storeCa: ca.crt };
    await succeed("mark", store, { rules: RULES }, { secrets });
    expect(namesIn(store)).to.deep.equal(["groundwork-owner-ours"]);

    const env = { ...noRetry, RCLONE_CONFIG_STORE_SECRET_ACCESS_KEY: "wrong" };
    expect((await fail("list", store, {}, { secrets, env })).message).to.include("StatusCode: 403");
    const absent = await fail("mark", { ...store, path: "store:absent/garden" }, { rules: RULES }, { secrets });
    expect(absent.message).to.include("NoSuchBucket");
  });

  it("names no ACL and creates no bucket in Google's storage", async () => {
    const writes = [];
    const endpoint = await serve(async (incoming, response) => {
      await buffer(incoming);
      const isObject = incoming.method === "GET" && incoming.url.includes("/o/");
      if (incoming.method !== "GET") writes.push(incoming.url);
      response.writeHead(isObject ? 404 : 200, { "content-type": "application/json" });
      response.end(JSON.stringify({ name: "garden/groundwork-owner-ours", size: "0" }));
    });
    const env = { RCLONE_GCS_ANONYMOUS: "true", RCLONE_GCS_ENDPOINT: `${endpoint}/storage/v1/` };
    await succeed("mark", { path: ":gcs:bucket/garden", env }, { rules: RULES });
    expect(writes).to.have.length(1);
    expect(writes[0]).to.include("/b/bucket/o?").and.not.include("Acl");
  });
});
