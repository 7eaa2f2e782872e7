import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:https";
import { createCa, issue } from "../../bed/certificates.ts";
import { nodeAddress } from "../bed/index.ts";

/** A stand-in for an OpenID Connect issuer, where pods reach it. */
export async function startIssuer() {
  const ca = await createCa("issuer");
  const { crt: cert, key } = await issue(ca, { name: "issuer", hosts: [nodeAddress] });
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const server = createServer({ cert, key }, (request, response) => {
    const discovery = { issuer: url, jwks_uri: `${url}/keys`, id_token_signing_alg_values_supported: ["RS256"] };
    const keys = { keys: [{ ...publicKey.export({ format: "jwk" }), alg: "RS256", use: "sig", kid: "one" }] };
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify(request.url === "/keys" ? keys : discovery));
  });
  await once(server.listen(0, nodeAddress).unref(), "listening");
  const url = `https://${nodeAddress}:${server.address().port}`;
  const token = (claims) => {
    const parts = [
      { alg: "RS256", kid: "one" },
      { iss: url, exp: Math.floor(Date.now() / 1000) + 3600, ...claims },
    ];
    const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${text}.${sign("sha256", Buffer.from(text), privateKey).toString("base64url")}`;
  };
  return { url, certificateAuthority: ca.crt, token };
}
