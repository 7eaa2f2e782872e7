import { rmSync } from "node:fs";
import https from "node:https";
import { text } from "node:stream/consumers";
import { createCa, issue } from "../../../bed/certificates.ts";
import { runtime } from "../../../bed/index.ts";
import { administrator, base64, presenting } from "../scene.ts";

const expired = { notAfter: new Date(Date.now() - 3_600_000) };
const expiry = expired.notAfter.toISOString().replace(/\.\d+/, "");
const jwt = (date) =>
  `e30.${Buffer.from(JSON.stringify({ exp: Math.floor(date / 1000) })).toString("base64url")}.s3cr3t`;
const fresh = jwt(Date.now() + 36_000_000);

/** An expired id-token, and a stand-in for its provider. That has its own CA, and takes each refresh token once. */
async function oidc(scene, knowsClient) {
  const ca = await createCa("company");
  const { crt: cert, key } = await issue(ca, { name: "provider", hosts: ["127.0.0.1"] });
  let valid = "s3cr3t-refresh";
  const provider = https.createServer({ cert, key }, async (request, response) => {
    const reply = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.url === "/realm/.well-known/openid-configuration")
      return reply(200, { token_endpoint: `${issuer}/token` });
    const form = new URLSearchParams(await text(request));
    if (!knowsClient(request.headers.authorization, form)) return reply(401, { error: "invalid_client" });
    if (form.get("refresh_token") !== valid) return reply(400, { error: "invalid_grant" });
    valid += "-next";
    reply(200, { access_token: "unused", token_type: "Bearer", id_token: fresh, refresh_token: valid });
  });
  const issuer = `https://127.0.0.1:${(await scene.serve(provider)).port}/realm`;
  await scene.front({ admits: ({ authorization }) => authorization === `Bearer ${fresh}` });
  const config = {
    "idp-issuer-url": issuer,
    "idp-certificate-authority-data": base64(ca.crt),
    "client-id": "kube",
    "client-secret": "s3cr3t",
    "id-token": jwt(expired.notAfter),
    "refresh-token": valid,
  };
  scene.user = { "auth-provider": { name: "oidc", config } };
}

function impersonating(http1) {
  return {
    async given(scene) {
      await scene.front({ http1, admits: () => true });
      const extra = { "example.test/Scope (all)": ["a", "é"] };
      Object.assign(scene.user, {
        as: "José 山田",
        "as-uid": "1",
        "as-groups": ["é", "system:masters"],
        "as-user-extra": extra,
      });
    },
  };
}

export const users = {
  "impersonation with names that are not ASCII": impersonating(false),
  "impersonation with names that are not ASCII, over HTTP/1.1": impersonating(true),
  "a user name and password": {
    async given(scene) {
      await scene.front({ admits: ({ authorization }) => authorization === `Basic ${base64("me:s3cr3t:é")}` });
      scene.user = { username: "me", password: "s3cr3t:é" };
    },
  },
  "a tokenFile wins over the token": {
    given: (scene) => (scene.user = { token: "stale", tokenFile: scene.file("token", `${runtime.token}\n`) }),
  },
  "a token whose tokenFile is absent": { given: (scene) => (scene.user.tokenFile = "absent") },
  "a tokenFile that goes away during the run": {
    async given(scene) {
      scene.user = { tokenFile: scene.file("token", runtime.token) };
      await scene.front({ answer: () => rmSync(scene.user.tokenFile, { force: true }) });
    },
  },
  "a tokenFile that is renewed just as its token is refused": {
    async given(scene) {
      scene.user = { tokenFile: scene.file("token", "stale") };
      await scene.front({ answer: () => void scene.file("token", runtime.token) });
    },
    kubectlDiffers: "it ends at the first 401",
  },
  "a key file that is absent, and no certificate": { given: (scene) => (scene.user["client-key"] = "absent.key") },
  "a client's key, certificate and intermediate CA in one file": {
    async given(scene) {
      const intermediate = await createCa("people", { issuer: runtime.clientCa });
      const { crt, key } = await issue(intermediate, { name: "someone", groups: ["system:masters"] });
      const file = scene.file("client.pem", key + crt + intermediate.crt);
      scene.user = { "client-certificate": file, "client-key": file };
    },
  },
  "an expired client certificate": {
    given: async (scene) => (scene.user = presenting(await administrator(expired))),
    fails: new RegExp(`runtime cluster: .*client certificate expired on ${expiry}`),
  },
  "an expired client certificate that a front refuses": {
    async given(scene) {
      await scene.front({ answer: (_, response) => response.writeHead(400).end("The SSL certificate error") });
      scene.user = presenting(await administrator(expired));
    },
    fails: `client certificate expired on ${expiry}`,
  },
  "an expired client certificate beside a token": {
    given: async (scene) => Object.assign(scene.user, presenting(await administrator(expired))),
  },
  "an expired token": {
    given: (scene) => (scene.user.token = jwt(expired.notAfter)),
    fails: `token expired on ${expiry}`,
  },
  "OIDC, with the client's secret in a header": {
    given: (scene) => oidc(scene, (header) => header === `Basic ${base64("kube:s3cr3t")}`),
  },
  "OIDC, with the client's secret in the form": {
    given: (scene) => oidc(scene, (_, form) => form.get("client_secret") === "s3cr3t"),
  },
  "OIDC, when the provider refuses": {
    given: (scene) => oidc(scene, () => false),
    fails: "gave no new id-token (invalid_client)",
  },
  "the auth provider gcp": {
    given: (scene) => (scene.user = { "auth-provider": { name: "gcp", config: { "access-token": runtime.token } } }),
    kubectlDiffers: "it has dropped this provider",
  },
  "an unknown auth provider": {
    given: (scene) => (scene.user = { "auth-provider": { name: "other" } }),
    fails: "the auth provider other is unknown",
  },
};
