import { expect } from "chai";
import { createCa } from "../../../bed/certificates.ts";
import { runtime } from "../../../bed/index.ts";
import { FAR, HIDDEN, trusting } from "../scene.ts";

const login = "me:s3cr3t@:/%";
const inUrl = "me:s3cr3t%40%3A%2F%25";

/** `settings(address, scene)` gives the variables, or a `proxy-url`. `asked` is what the proxy must be asked for. */
function proxied({ front = { name: HIDDEN }, proxy, settings, asked, ...outcome }) {
  return {
    async given(scene) {
      await scene.front(front);
      const { "proxy-url": url, ...env } = settings(await scene.proxy(proxy), scene);
      scene.set({ "proxy-url": url });
      Object.assign(scene.env, env);
    },
    check: (scene) => expect([...new Set(scene.asked)]).to.deep.equal(asked ? [asked] : []),
    ...outcome,
  };
}

const tunnel = `CONNECT ${HIDDEN}`;
const plain = { name: HIDDEN, plain: true, admits: () => true };
const company = await createCa("company");

export const proxies = {
  "HTTPS_PROXY with no scheme and with a password, before https_proxy": proxied({
    proxy: { login },
    settings: (address) => ({ HTTPS_PROXY: `${inUrl}@${address}`, https_proxy: "http://127.0.0.1:1" }),
    asked: tunnel,
  }),
  "NO_PROXY with a range that holds the server": proxied({
    front: { host: FAR },
    settings: (address) => ({ HTTPS_PROXY: `http://${address}`, NO_PROXY: "example.test, 10.99.0.0/16" }),
  }),
  "ALL_PROXY, HTTP_PROXY and npm's setting, none of which counts": proxied({
    front: { host: FAR },
    settings: (address) =>
      Object.fromEntries(
        ["ALL_PROXY", "HTTP_PROXY", "npm_config_https_proxy"].map((name) => [name, `http://${address}`]),
      ),
  }),
  "proxy-url, before the variables and even for loopback": proxied({
    front: { http1: true },
    settings: (address) => ({ "proxy-url": `http://${address}`, HTTPS_PROXY: "http://127.0.0.1:1", NO_PROXY: "*" }),
    asked: "CONNECT 127.0.0.1",
  }),
  "a proxy and a server with IPv6 addresses": proxied({
    front: { host: "::1" },
    proxy: { host: "::1" },
    settings: (address) => ({ "proxy-url": `http://${address}` }),
    asked: "CONNECT [::1]",
  }),
  "HTTP_PROXY for a plain server": proxied({
    front: plain,
    proxy: { login },
    settings: (address, scene) => ((scene.user = {}), { http_proxy: `http://${inUrl}@${address}` }),
    asked: `forward http://${HIDDEN}`,
  }),
  "an HTTPS proxy from the cluster's CA": proxied({
    proxy: { issuer: runtime.ca, login },
    settings: (address) => ({ "proxy-url": `https://${inUrl}@${address}` }),
    asked: tunnel,
  }),
  "an HTTPS proxy from the machine's roots, over HTTP/1.1": proxied({
    front: { name: HIDDEN, issuer: company, http1: true },
    proxy: { issuer: company },
    settings(address, scene) {
      scene.set(trusting());
      return { HTTPS_PROXY: `https://${address}`, SSL_CERT_FILE: scene.file("roots.pem", company.crt) };
    },
    asked: tunnel,
  }),
  "an HTTPS proxy with insecure-skip-tls-verify": proxied({
    proxy: { issuer: company },
    settings(address, scene) {
      scene.set({ ...trusting(), "insecure-skip-tls-verify": true });
      return { HTTPS_PROXY: `https://${address}` };
    },
    asked: tunnel,
  }),
  "an HTTPS proxy that nobody trusts": proxied({
    proxy: { issuer: company, login },
    settings: (address) => ({ "proxy-url": `https://${inUrl}@${address}` }),
    fails: /through the proxy https:\/\/127.0.0.1:\d+ \(from proxy-url\): no connection to the proxy: .*certificate/,
  }),
  "SOCKS 5 with a password, which resolves the name": proxied({
    proxy: { socks: true, login },
    settings: (address) => ({ "proxy-url": `socks5://${inUrl}@${address}` }),
    asked: `SOCKS ${HIDDEN}`,
  }),
  "socks5h in HTTPS_PROXY, over HTTP/1.1": proxied({
    front: { host: FAR, http1: true },
    proxy: { socks: true },
    settings: (address) => ({ HTTPS_PROXY: `socks5h://${address}` }),
    asked: `SOCKS ${FAR}`,
  }),
  "a wrong password for SOCKS 5": proxied({
    proxy: { socks: true, login },
    settings: (address) => ({ HTTPS_PROXY: `socks5://me:s3cr3t@${address}` }),
    fails: /through the proxy socks5:\/\/127.0.0.1:\d+ \(from HTTPS_PROXY\): .*Authentication failed/,
  }),
  "a wrong password for a tunnel": proxied({
    proxy: { login },
    settings: (address) => ({ https_proxy: `http://me:s3cr3t@${address}` }),
    asked: tunnel,
    fails: /through the proxy http:\/\/127.0.0.1:\d+ \(from https_proxy\): .*407 Proxy Authentication Required/,
  }),
  "a proxy that refuses a plain server": proxied({
    front: plain,
    proxy: { status: 403 },
    settings: (address, scene) => ((scene.user = {}), { HTTP_PROXY: `http://me:s3cr3t@${address}` }),
    asked: `forward http://${HIDDEN}`,
    fails: /through the proxy http:\/\/127.0.0.1:\d+ \(from HTTP_PROXY\): the proxy answered 403/,
  }),
  "a password that is not escaped": proxied({
    settings: (address) => ({ HTTPS_PROXY: `http://me:s3cr3t#1@${address}` }),
    fails: "through the proxy in HTTPS_PROXY: that is not a valid URL",
  }),
  "a proxy that is down": proxied({
    settings: () => ({ HTTPS_PROXY: "http://me:s3cr3t@127.0.0.1:1" }),
    fails: "through the proxy http://127.0.0.1:1 (from HTTPS_PROXY): no connection to the proxy: connect ECONNREFUSED",
  }),
};
